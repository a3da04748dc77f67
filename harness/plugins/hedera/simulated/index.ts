import { once } from 'node:events';
import http, { type RequestListener } from 'node:http';
import http2, { type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import type { AddressInfo, Server, Socket } from 'node:net';
import type { Credentials } from '../connection.js';
import type { Network } from '../network.js';
import { tinybars } from '../units.js';
import { refuseGrpc, serveGrpc, serveGrpcWeb } from './grpc.js';
import { Ledger } from './ledger.js';
import { serveMirror } from './mirror/index.js';
import { Node } from './node.js';
import { Relay } from './relay/index.js';
import { reroutedServer } from './rerouted.js';
import { NODE_ACCOUNT, type State } from './state.js';
import { loadWire, type Wire } from './wire.js';

const OPERATOR_ACCOUNT = '0.0.2';

export interface SimulatedLedger {
  network: Network;
  operator: Credentials;
  state: State;
  /** Aborts if a client has needed the EVM, and it is not installed. */
  requireEvmIfUsed(): void;
  close(): void;
}

export interface LedgerOptions {
  /** How far the mirror is behind the node. */
  lagMs?: number;
  operatorHbar?: number;
}

/** A stand-in for a Hedera network, in this process and on loopback. */
export async function startSimulatedLedger(
  root: string,
  { lagMs = 500, operatorHbar = 10_000_000 }: LedgerOptions = {},
): Promise<SimulatedLedger> {
  const ledger = new Ledger(root, loadWire(root), lagMs);
  const { wire, state } = ledger;
  const operator = genesis(wire, state, operatorHbar);
  const [node, relay] = [new Node(ledger), new Relay(ledger)];
  const answer = (method: string, request: Uint8Array): Promise<Uint8Array> =>
    ledger.exclusively(() => node.answer(method, request));

  const serveRelay = withCors((request, response) => {
    if (request.headers.upgrade === 'websocket') state.unsimulated.push("The relay's WebSocket is not simulated");
    void relay.serve(request, response);
  });
  const serveWeb = withCors((request, response) => {
    const isGrpc = request.method === 'POST' && !request.url?.startsWith('/api/');
    void (isGrpc ? serveGrpcWeb(answer, request, response) : serveMirror(ledger, request, response));
  });
  const serveNode = (request: Http2ServerRequest, response: Http2ServerResponse): void => {
    if (request.url.startsWith('/proto.')) return void serveGrpc(answer, request, response);
    state.unsimulated.push("The mirror node's gRPC API is not simulated");
    refuseGrpc(response);
  };
  const servers: Server[] = [
    http2.createServer(serveNode),
    http.createServer(serveWeb),
    http.createServer(serveRelay),
    await reroutedServer({ relay: serveRelay, web: serveWeb, grpc: serveNode }),
  ];

  const sockets = new Set<Socket>();
  const listen = async (server: Server): Promise<string> => {
    server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
    // Never the usual ports: the SDK takes 50212 for TLS.
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${(server.address() as AddressInfo).port}`;
  };
  const [grpc, grpcWeb, rpc, rerouted] = await Promise.all(servers.map(listen));
  const urls = { mirror: `http://${grpcWeb}`, relay: `http://${rpc}` };
  return {
    network: {
      name: 'simulated',
      node: grpc,
      nodeAccountId: NODE_ACCOUNT,
      grpcWeb,
      rerouted,
      ...urls,
      testnetNodes: testnetNodes(wire),
    },
    operator,
    state,
    requireEvmIfUsed(): void {
      if (ledger.missingEvm) throw ledger.missingEvm;
    },
    close(): void {
      for (const server of servers) server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** From the SDK's own address book. It connects to none of them. */
function testnetNodes({ sdk }: Wire): string[] {
  const { network } = new sdk.Client({ network: 'testnet', scheduleNetworkUpdate: false });
  return [...new Set(Object.keys(network).map((address) => address.split(':')[0]!))];
}

function withCors(serve: RequestListener): RequestListener {
  return (request, response) => {
    response.setHeader('access-control-allow-origin', '*');
    response.setHeader('access-control-allow-headers', '*');
    if (request.method === 'OPTIONS') response.writeHead(204).end();
    else serve(request, response);
  };
}

function genesis({ sdk }: Wire, state: State, hbar: number): Credentials {
  const key = sdk.PrivateKey.generateECDSA();
  for (const [id, { publicKey }] of [
    [OPERATOR_ACCOUNT, key],
    [NODE_ACCOUNT, sdk.PrivateKey.generateED25519()],
  ] as const) {
    state.accounts.set(id, {
      id,
      key: publicKey.toStringRaw(),
      maxAssociations: -1,
      tokens: new Set(),
      createdAt: 0n,
    });
  }
  state.entries.push({
    id: `${OPERATOR_ACCOUNT}-0-000000000`,
    payer: OPERATOR_ACCOUNT,
    at: 0n,
    name: 'CRYPTOCREATEACCOUNT',
    memo: '',
    result: 'SUCCESS',
    fee: 0n,
    movements: [{ account: OPERATOR_ACCOUNT, amount: tinybars(hbar) }],
  });
  return { accountId: OPERATOR_ACCOUNT, key: key.toStringRaw() };
}
