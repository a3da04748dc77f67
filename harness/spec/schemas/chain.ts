import { z } from 'zod';
import { choice, flag, list, milliseconds, mistake, numeric, section, text } from '../fields.js';
import { setupCommandSchema } from './commands.js';

export const DEFAULT_OPERATOR_KEY_VARIABLE = 'HEDERA_OPERATOR_KEY';
export const NETWORKS = ['testnet', 'local', 'simulated'] as const;

export const entityId = text.transform((value, context) =>
  /^\d+\.\d+\.\d+$/.test(value) ? value : mistake(context, 'is not a Hedera id', 'Write it as "0.0.1234".'),
);

const network = text
  .transform((value, context): unknown =>
    /^\s*mainnet\s*$/i.test(value)
      ? mistake(context, "is mainnet, where an agent's code would spend real money", `Use ${NETWORKS.join(', ')}.`)
      : value,
  )
  .pipe(choice(NETWORKS));

/** Only this machine, so that "local" cannot be another name for mainnet. */
function loopback(example: string): z.ZodType<string> {
  const scheme = example.startsWith('http') ? 'https?://' : '';
  const pattern = new RegExp(`^${scheme}(localhost|127\\.0\\.0\\.1):\\d{1,5}$`);
  return text
    .transform((value) => value.trim().replace(/\/(api\/v1\/?)?$/, ''))
    .transform((value, context) =>
      pattern.test(value) ? value : mistake(context, 'is not an address on this machine', `Write it as "${example}".`),
    );
}

const variableName = text.transform((value, context) =>
  /^[A-Za-z_]\w{0,62}$/.test(value)
    ? value
    : mistake(context, 'is not the name of a variable', 'Give the name here, and keep the value in the environment.'),
);

export const chainSchema = section({
  enabled: flag.default(true),
  network: network.default('testnet'),
  local: section({
    node: loopback('127.0.0.1:50211'),
    nodeAccountId: entityId.default('0.0.3'),
    mirror: loopback('http://127.0.0.1:5551'),
    grpcWeb: loopback('127.0.0.1:8080').optional(),
    relay: loopback('http://127.0.0.1:7546').optional(),
  }).optional(),
  operator: section({
    accountIdEnv: variableName.default('HEDERA_OPERATOR_ID'),
    privateKeyEnv: variableName.default(DEFAULT_OPERATOR_KEY_VARIABLE),
  }).prefault({}),
  fundingHbar: numeric(z.number().positive().max(1_000_000)).default(10),
  sendsNothing: list(text),
  sweepBack: flag.default(true),
  mirrorTimeoutMs: milliseconds.default(60_000),
  expose: section({
    browserLocalStorageKey: text.default('burnerWallet.pk'),
    envVars: list(variableName),
  }).prefault({}),
  deploy: section({ commands: list(setupCommandSchema) }).prefault({}),
}).transform((chain, context) => {
  if (chain.network === 'local' && !chain.local)
    return mistake(
      context,
      'is local, but its addresses are missing',
      'Add "local", with "node" and "mirror".',
      'network',
    );
  if (chain.network !== 'local' && chain.local)
    return mistake(context, `has no effect on ${chain.network}`, 'Remove it, or set "network" to local.', 'local');
  return chain;
});

export type ChainValidation = z.output<typeof chainSchema>;
