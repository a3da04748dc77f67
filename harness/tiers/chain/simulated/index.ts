import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import type { AddressInfo, Server, Socket } from 'node:net';
import type { Credentials } from '../connection.js';
import type { Network } from '../network.js';
import { nanosAt, tinybars } from '../units.js';
import { serveGrpc, serveGrpcWeb } from './grpc.js';
import { Node } from './node.js';
import { answerRest } from './rest.js';
import { NODE_ACCOUNT, State } from './state.js';
import { loadWire, type Wire } from './wire.js';

const OPERATOR_ACCOUNT = '0.0.2';

export interface SimulatedLedger {
  network: Network;
  operator: Credentials;
  state: State;
  close(): void;
}

export interface LedgerOptions {
  /** How far the mirror is behind the node. */
  lagMs?: number;
  operatorHbar?: number;
}

/** A stand-in for a Hedera network, in this process and on loopback. It has no EVM. */
export async function startSimulatedLedger(
  root: string,
  { lagMs = 500, operatorHbar = 10_000_000 }: LedgerOptions = {},
): Promise<SimulatedLedger> {
  const wire = loadWire(root);
  const state = new State();
  const operator = genesis(wire, state, operatorHbar);
  const node = new Node(wire, state);

  const grpc = http2.createServer((request, response) => void serveGrpc(node, request, response));
  const web = http.createServer((request, response) => {
    response.setHeader('access-control-allow-origin', '*');
    response.setHeader('access-control-allow-headers', 'content-type, x-user-agent, x-grpc-web');
    if (request.method === 'OPTIONS') return void response.writeHead(204).end();
    if (request.method === 'POST') return void serveGrpcWeb(node, request, response);
    const url = new URL(`http://127.0.0.1/${request.url?.slice(1) ?? ''}`);
    const { status, body } = answerRest(state, url, nanosAt(Date.now() - lagMs) - 1n);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });

  const sockets = new Set<Socket>();
  const listen = async (server: Server): Promise<string> => {
    server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
    // Never the usual ports: the SDK takes 50212 for TLS.
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${(server.address() as AddressInfo).port}`;
  };
  const [address, grpcWeb] = await Promise.all([listen(grpc), listen(web)]);
  return {
    network: { name: 'simulated', node: address, nodeAccountId: NODE_ACCOUNT, grpcWeb, mirror: `http://${grpcWeb}` },
    operator,
    state,
    close(): void {
      for (const server of [grpc, web]) server.close();
      for (const socket of sockets) socket.destroy();
    },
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
      freeAssociations: -1,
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
    movements: [{ account: OPERATOR_ACCOUNT, amount: BigInt(tinybars(hbar)) }],
  });
  return { accountId: OPERATOR_ACCOUNT, key: key.toStringRaw() };
}
