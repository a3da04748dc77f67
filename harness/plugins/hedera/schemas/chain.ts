import { z } from 'zod';
import { choice, flag, list, milliseconds, mistake, numeric, section, text } from '../../../spec/parse/fields.js';
import { setupCommandSchema } from '../../../spec/schemas/commands.js';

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
  .pipe(choice(NETWORKS))
  .meta({ enum: [...NETWORKS] });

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
  enabled: flag.default(true).describe('With false, the tier is off.'),
  network: network.default('testnet').describe('The ledger. simulated needs no account; mainnet is refused.'),
  local: section({
    node: loopback('127.0.0.1:50211').describe('The consensus node, as host:port.'),
    nodeAccountId: entityId.default('0.0.3').describe("That node's account."),
    mirror: loopback('http://127.0.0.1:5551').describe("The mirror node's URL."),
    grpcWeb: loopback('127.0.0.1:8080').optional().describe('The gRPC-web proxy, as host:port.'),
    relay: loopback('http://127.0.0.1:7546').optional().describe("The JSON-RPC relay's URL."),
  })
    .optional()
    .describe('The addresses of the network local, all on this machine.'),
  operator: section({
    accountIdEnv: variableName.default('HEDERA_OPERATOR_ID').describe('The variable that holds its id.'),
    privateKeyEnv: variableName
      .default(DEFAULT_OPERATOR_KEY_VARIABLE)
      .describe('The variable that holds its ECDSA key.'),
  })
    .prefault({})
    .describe('The account that funds the test signer.'),
  fundingHbar: numeric(z.number().positive().max(1_000_000))
    .default(10)
    .describe('The balance that the signer is given, and topped up to.'),
  sendsNothing: list(text).describe(
    'The ids of "executableWithTestSigner" assertions that only connect or read, and so need no transaction.',
  ),
  sweepBack: flag.default(true).describe("Returns the signer's HBAR when the run ends."),
  mirrorTimeoutMs: milliseconds
    .default(60_000)
    .describe('How long the mirror node may lag or fail before the run aborts.'),
  expose: section({
    browserLocalStorageKey: text
      .default('burnerWallet.pk')
      .describe('The localStorage key under which a page finds it.'),
    envVars: list(variableName).describe('Variables that hold it, for the server and the deploy commands.'),
  })
    .prefault({})
    .describe("How the app gets the signer's key."),
  deploy: section({ commands: list(setupCommandSchema).describe('Each is the test chain-deploy:NAME.') })
    .prefault({})
    .describe('What runs after Tier 1, before the server starts.'),
}).transform((chain, context) => {
  if (chain.network === 'local' && !chain.local) {
    const remedy = 'Add "local", with "node" and "mirror".';
    return mistake(context, 'is local, but its addresses are missing', remedy, 'network');
  }
  if (chain.network !== 'local' && chain.local)
    return mistake(context, `has no effect on ${chain.network}`, 'Remove it, or set "network" to local.', 'local');
  return chain;
});

export type ChainValidation = z.output<typeof chainSchema>;
