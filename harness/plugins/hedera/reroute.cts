// Node preloads this in every child of a run on the simulated ledger. Testnet's addresses then lead to that ledger, and
// those of Hedera's other networks nowhere.
import dns = require('node:dns');
import net = require('node:net');
import tls = require('node:tls');

/** gRPC looks a name up by itself, and then connects to the answer. This one is on loopback. */
const RESOLVED = '127.2.9.6';
const TESTNET_HOST =
  /^testnet(\.hashio\.io|\.mirrornode\.hedera\.com|-[\w-]+-grpc\.hedera\.com)$|\.testnet\.hedera\.com$/i;
const HEDERA_HOST = /(\.hashio\.io|\.mirrornode\.hedera\.com|-grpc\.hedera\.com|net\.hedera\.com|\.swirldslabs\.com)$/i;
const LOOPBACK = /^(localhost$|127\.|::1$)/;
const NODE_PORTS = { plain: 50211, tls: 50212 };

const {
  HARNESS_HEDERA_NODE: node,
  HARNESS_HEDERA_REROUTED: rerouted,
  HARNESS_HEDERA_TESTNET_NODES: nodes,
} = process.env;
const portOf = (address = ''): number => Number(address.split(':')[1]);
const isTestnet = (host = ''): boolean =>
  host === RESOLVED || TESTNET_HOST.test(host) || Boolean(nodes?.split(',').includes(host));

function unreachable(host: string): Error {
  const cause = rerouted ? 'only testnet is simulated' : 'this process was not given the HARNESS_HEDERA_ variables';
  return Object.assign(new Error(`${host} cannot be reached in this run: ${cause}`), { code: 'ENOTFOUND' });
}

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (this: net.Socket, ...given: unknown[]): net.Socket {
  // `net.connect` passes its arguments as one list.
  const args = given.flat();
  const [first, second] = args;
  const options = (typeof first === 'object' ? first : { port: first, host: second }) as net.TcpNetConnectOpts;
  const [host, port] = [typeof options?.host === 'string' ? options.host : 'localhost', Number(options?.port)];
  if (rerouted && isTestnet(host)) {
    const target = { ...options, host: '127.0.0.1', port: portOf(port === NODE_PORTS.plain ? node : rerouted) };
    return Reflect.apply(connect, this, [target, args.find((arg) => typeof arg === 'function')]);
  }
  const isNode = Object.values(NODE_PORTS).includes(port) && !LOOPBACK.test(host);
  if (!isNode && !HEDERA_HOST.test(host)) return Reflect.apply(connect, this, given);
  Object.assign(this, { connecting: true });
  process.nextTick(() => this.destroy(unreachable(host)));
  return this;
};

const connectSecurely = tls.connect;
Object.assign(tls, {
  connect(...[first, ...rest]: [tls.ConnectionOptions | undefined, ...unknown[]]): tls.TLSSocket {
    const isOurs = isTestnet(first?.host) || (first?.socket as net.Socket | undefined)?.remotePort === portOf(rerouted);
    return Reflect.apply(connectSecurely, tls, [isOurs ? { ...first, rejectUnauthorized: false } : first, ...rest]);
  },
});

const { lookup, resolveTxt } = dns.promises;
Object.assign(dns.promises, {
  async lookup(host: string, options: dns.LookupOptions = {}): Promise<dns.LookupAddress | dns.LookupAddress[]> {
    if (!HEDERA_HOST.test(host)) return lookup(host, options);
    if (!rerouted || !isTestnet(host)) throw unreachable(host);
    const found = { address: RESOLVED, family: 4 };
    return options.all ? [found] : found;
  },
  resolveTxt: async (host: string) => (HEDERA_HOST.test(host) ? [] : resolveTxt(host)),
});
