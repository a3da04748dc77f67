import type { Check, Cost } from '../../model/check.js';
import { sourceOfKey, type Spec } from '../../spec/spec.js';
import { semanticId } from '../../tiers/judge/outcome.js';
import { wantsWallet } from '../../tiers/provisions.js';
import { SERVER_ID } from '../../tiers/routes/checks.js';
import type { Plugin } from '../plugin.js';
import { caveats, rules } from './advice.js';
import { Chain } from './chain.js';
import { deployTier } from './deploy-tier.js';
import { signersFolder } from './key-file.js';
import { findEcdsaKey } from './keys.js';
import { chainTier } from './ledger-tier.js';
import { sweepLeftovers } from './leftovers.js';
import { readOperator } from './operator.js';
import { problems } from './problems.js';
import { migrateEvent, PLUGIN_NAME } from './report.js';
import { chainSchema, DEFAULT_OPERATOR_KEY_VARIABLE } from './schemas/chain.js';
import { ledgerSchema } from './schemas/ledger.js';
import { findSdk } from './sdk.js';
import { setUp } from './set-up.js';
import { chainOf } from './settings.js';

/** Tier 3.5: a Hedera network, a test signer, and proof from the ledger. */
export const hedera: Plugin = {
  name: PLUGIN_NAME,
  tiers: [deployTier, chainTier],
  keys: () => ({
    chainValidation: chainSchema
      .optional()
      .describe('Tier 3.5: a Hedera network, a test signer, and proof from the ledger.'),
  }),
  assertionKeys: () => ({
    ledger: ledgerSchema.optional().describe('What the transaction of the test signer must be.'),
  }),
  problems,
  rules,
  caveats,
  costOf,
  setUp,
  migrateEvent,

  commands: (spec) =>
    (spec.chainValidation?.deploy.commands ?? []).map(({ command }) => ({
      command,
      source: sourceOfKey(spec, PLUGIN_NAME),
    })),

  secrets({ chainValidation }, env) {
    const variables = [DEFAULT_OPERATOR_KEY_VARIABLE, chainValidation?.operator.privateKeyEnv ?? []].flat();
    // As bare hex, which every other way of writing a key contains.
    const values = variables.flatMap((name) => findEcdsaKey(env[name] ?? '') ?? []);
    return { variables, values, folders: [signersFolder(env)] };
  },

  switchedOff(spec) {
    const chain = chainOf(spec);
    return chain && chain.network !== 'simulated' ? { chainValidation: { ...chain, enabled: false } } : undefined;
  },

  probes(spec, host): ReturnType<NonNullable<Plugin['probes']>> {
    const settings = chainOf(spec);
    if (!settings) return {};
    async function operator(): Promise<string> {
      if (settings!.network === 'simulated') return 'the simulated ledger has its own';
      const { accountId } = readOperator(settings!.operator, host.env);
      if (!host.mayConnect) return `${accountId}, with an ECDSA key; --ask-ledger looks it up on ${settings!.network}`;
      const chain = await Chain.connect(settings!, { ...host, root: spec.root });
      await chain.checkOperator().finally(() => chain.close());
      return `${accountId} is on ${settings!.network}, has this key, and can fund the signer`;
    }
    return { sdk: () => findSdk(spec.root), operator };
  },

  async clean(env) {
    const sweeps = await sweepLeftovers(env);
    const message = sweeps.map((sweep) => sweep.message).join('\n') || 'No signer is left to sweep.';
    return { message, isComplete: sweeps.every(({ state }) => state !== 'kept') };
  },
};

/** Deploying and serving spend what an operator gave. A replay that signs is spared only where HBAR is worth something. */
function costOf({ id, tier, prepares }: Check, spec: Spec): Cost | undefined {
  const network = chainOf(spec)?.network ?? 'simulated';
  const isOwn = tier === chainTier.name;
  if (id === SERVER_ID || (isOwn && prepares)) return network === 'simulated' ? undefined : 'funds';
  if (network !== 'testnet') return undefined;
  const signs = spec.contract?.assertions.some((each) => semanticId(each) === id && wantsWallet(spec, each));
  return signs || isOwn ? 'funds' : undefined;
}
