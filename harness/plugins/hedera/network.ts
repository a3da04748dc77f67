import { z } from 'zod';
import { NETWORKS } from './schemas/chain.js';
import type { Environment } from '../../system/environment.js';

export const networkSchema = z.object({
  name: z.enum(NETWORKS),
  mirror: z.string(),
  /** Absent on testnet, whose nodes the SDK knows. */
  node: z.string().optional(),
  nodeAccountId: z.string().optional(),
  grpcWeb: z.string().optional(),
  relay: z.string().optional(),
  /** Where our browser and Node are sent for testnet's public addresses, on the simulated ledger. */
  rerouted: z.string().optional(),
  /** The hosts that the SDK has for testnet's nodes, which are rerouted too. */
  testnetNodes: z.array(z.string()).optional(),
});

export type Network = z.output<typeof networkSchema>;

export const TESTNET: Network = {
  name: 'testnet',
  mirror: 'https://testnet.mirrornode.hedera.com',
  relay: 'https://testnet.hashio.io/api',
};

/** How the app and the spec's commands find the network. What the network lacks is unset. */
export function networkVariables({
  name,
  mirror,
  node,
  nodeAccountId,
  grpcWeb,
  relay,
  rerouted,
}: Network): Environment {
  return {
    HARNESS_HEDERA_NETWORK: name,
    HARNESS_HEDERA_MIRROR_URL: mirror,
    HARNESS_HEDERA_NODE: node,
    HARNESS_HEDERA_NODE_ACCOUNT_ID: nodeAccountId,
    HARNESS_HEDERA_GRPC_WEB: grpcWeb,
    HARNESS_HEDERA_RELAY_URL: relay,
    HARNESS_HEDERA_REROUTED: rerouted,
  };
}

export function explorerLink({ name }: Network, kind: 'transaction' | 'account', id: string): string | undefined {
  return name === 'testnet' ? `https://hashscan.io/testnet/${kind}/${id}` : undefined;
}
