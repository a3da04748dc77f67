import { z } from 'zod';
import { choice, entry, flag, list, positiveInteger, section, text, verbatim } from '../fields.js';
import { hiddenKeys } from '../hidden.js';
import { ledgerSchema } from './ledger.js';
import { SEVERITIES } from './semantic.js';

export const contractSchema = section({
  name: verbatim.optional(),
  template: verbatim.optional(),
  prd: verbatim.optional(),
  version: verbatim.optional(),
  description: verbatim.optional(),
  routes: list(text),
  evaluationRules: z.record(z.string(), z.unknown()).default({}),
  assertions: list(
    entry({
      id: text,
      increment: positiveInteger.optional(),
      journey: verbatim.optional(),
      route: text.default('*'),
      severity: choice(SEVERITIES).default('critical'),
      walletRequired: flag.default(false),
      verifiableWithoutCredentials: flag.default(true),
      executableWithTestSigner: flag.default(false),
      ledger: ledgerSchema.optional(),
      statement: text,
      howToVerify: verbatim.optional(),
      ...hiddenKeys,
    }),
  ),
});

export type ContractFile = z.output<typeof contractSchema>;
/** `increment` is the position, from 1, of the PRD that must first make it hold. */
export type Assertion = ContractFile['assertions'][number] & { increment: number };
export type Contract = Omit<ContractFile, 'assertions'> & { assertions: Assertion[] };
