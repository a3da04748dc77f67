import { createRequire } from 'node:module';
import path from 'node:path';
import type { Environment } from '../../system/environment.js';
import { TESTNET, type Network } from './network.js';

const REROUTED_HOSTS = [TESTNET.mirror, TESTNET.relay!].map((url) => new URL(url).hostname);
const TESTNET_PROXIES = 'testnet-*-grpc.hedera.com';
/** The relays, mirrors and gRPC-web proxies of Hedera's real networks. */
const BLOCKED_HOSTS = ['*.hashio.io', '*.mirrornode.hedera.com', '*-grpc.hedera.com', '*.swirldslabs.com'];
const PACKAGE = path.dirname(createRequire(import.meta.url).resolve('#package'));
const PRELOAD = `--require ${JSON.stringify(path.join(PACKAGE, 'dist/harness/plugins/hedera/reroute.cjs'))}`;

/** On the simulated ledger, an app that names testnet works unchanged, in our browser and in Node, and reaches no real network. */
export function reroutingVariables(
  { rerouted: target, testnetNodes = [] }: Network,
  env: Environment = {},
): Environment {
  if (!target) return {};
  const rules = [
    ...[...REROUTED_HOSTS, TESTNET_PROXIES].map((host) => `MAP ${host} ${target}`),
    ...BLOCKED_HOSTS.map((host) => `MAP ${host} ~NOTFOUND`),
  ];
  // A proxy would reach the real hosts in our place.
  const domains = ['.hashio.io', '.hedera.com', '.swirldslabs.com'];
  const direct = [env.no_proxy || env.NO_PROXY || [], REROUTED_HOSTS, domains, testnetNodes].flat().join();
  return {
    HARNESS_HOST_RULES: rules.join(', '),
    HARNESS_HEDERA_TESTNET_NODES: testnetNodes.join(),
    NODE_OPTIONS: [env.NODE_OPTIONS, PRELOAD].filter(Boolean).join(' '),
    ...(Object.keys(env).some((name) => /_proxy$/i.test(name)) && { no_proxy: direct, NO_PROXY: direct }),
  };
}
