import type { Environment } from '../../system/environment.js';
import { TESTNET } from './network.js';

const REROUTED_HOSTS = [TESTNET.mirror, TESTNET.relay!].map((url) => new URL(url).hostname);
/** The relays, mirrors and gRPC-web proxies of Hedera's real networks. */
const BLOCKED_HOSTS = ['*.hashio.io', '*.mirrornode.hedera.com', '*-grpc.hedera.com', '*.swirldslabs.com'];

/** Chromium's flags on the simulated ledger, by which an app that names testnet works unchanged and reaches no real network. */
export function reroutingArguments({ HARNESS_HEDERA_REROUTED: target }: Environment): string[] {
  if (!target) return [];
  const rules = [
    ...REROUTED_HOSTS.map((host) => `MAP ${host} ${target}`),
    ...BLOCKED_HOSTS.map((host) => `MAP ${host} ~NOTFOUND`),
  ];
  // A proxy would resolve those names by itself.
  return [`--host-resolver-rules=${rules.join(', ')}`, '--no-proxy-server'];
}
