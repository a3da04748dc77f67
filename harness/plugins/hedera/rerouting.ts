import type { Environment } from '../../system/environment.js';
import { TESTNET, type Network } from './network.js';

const REROUTED_HOSTS = [TESTNET.mirror, TESTNET.relay!].map((url) => new URL(url).hostname);
/** The relays, mirrors and gRPC-web proxies of Hedera's real networks. */
const BLOCKED_HOSTS = ['*.hashio.io', '*.mirrornode.hedera.com', '*-grpc.hedera.com', '*.swirldslabs.com'];

/** On the simulated ledger, an app that names testnet works unchanged in our browser, and reaches no real network. */
export function reroutingVariables({ rerouted: target }: Network): Environment {
  if (!target) return {};
  const rules = [
    ...REROUTED_HOSTS.map((host) => `MAP ${host} ${target}`),
    ...BLOCKED_HOSTS.map((host) => `MAP ${host} ~NOTFOUND`),
  ];
  return { HARNESS_HOST_RULES: rules.join(', ') };
}
