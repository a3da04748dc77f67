import { z } from 'zod';
import { choice, flag, list, numeric, section, text } from '../fields.js';
import { setupCommandSchema } from './commands.js';

export const DEFAULT_OPERATOR_KEY_VARIABLE = 'HEDERA_OPERATOR_KEY';

export const chainSchema = section({
  enabled: flag.default(true),
  network: choice(['testnet']).default('testnet'),
  operator: section({
    accountIdEnv: text.default('HEDERA_OPERATOR_ID'),
    privateKeyEnv: text.default(DEFAULT_OPERATOR_KEY_VARIABLE),
  }).prefault({}),
  fundingHbar: numeric(z.number().positive()).default(10),
  sweepBack: flag.default(true),
  expose: section({ browserLocalStorageKey: text.default('burnerWallet.pk'), envVars: list(text) }).prefault({}),
  deploy: section({ commands: list(setupCommandSchema) }).prefault({}),
});

export type ChainValidation = z.output<typeof chainSchema>;
