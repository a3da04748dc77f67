import { z } from 'zod';
import { entry, flag, list, positiveInteger, section, text, verbatim, type Located } from '../parse/fields.js';
import { hiddenKeys } from '../parse/hidden.js';
import { severity } from './semantic.js';
import { actingUser } from './users.js';

const fileKeys = {
  name: verbatim.optional().describe('A label for this file.'),
  template: verbatim.optional().describe('The name of the template that it was written for.'),
  prd: verbatim.optional().describe('The PRD that it was written for. Only "harness review" looks at this.'),
  briefDigest: verbatim.optional().describe('Written by "harness plan", which does not plan the same brief twice.'),
  version: verbatim.optional().describe('Your own version of this file.'),
  description: verbatim.optional().describe('What this file is for.'),
  routes: list(text).describe("The app's routes."),
  evaluationRules: z.record(z.string(), z.unknown()).default({}).describe('Prose for the judge, under any keys.'),
};

/** A list is numbered, as the judge's prompt shows it. */
const steps = z
  .union([verbatim, z.array(verbatim)])
  .transform((value) =>
    Array.isArray(value) ? value.map((step, index) => `${index + 1}. ${step}`).join('\n') : value,
  );

const assertionKeys = {
  id: text.describe('Names the test semantic:ID.'),
  increment: positiveInteger
    .optional()
    .describe('With several PRDs: the position, from 1, of the one that must first make it hold.'),
  journey: verbatim.optional().describe("The PRD's journey that it belongs to."),
  route: text.default('*').describe('Where the judge looks, or * for anywhere.'),
  as: actingUser,
  severity: severity.default('critical').describe('How much a failure matters; see "semantic.failOn".'),
  walletRequired: flag.default(false).describe('Whether the feature needs a wallet.'),
  verifiableWithoutCredentials: flag.default(true).describe('Whether it can be checked with no account.'),
  executableWithTestSigner: flag
    .default(false)
    .describe('The judge performs it with the test signer, and the ledger must show a transaction.'),
  statement: text.describe('What must hold.'),
  quote: text.optional().describe('The words of the brief that it checks. They must be there.'),
  assumption: flag.optional().describe('The brief does not ask for it in words. The builder is told so.'),
  howToVerify: steps.optional().describe('The steps by which the judge finds out, as a text or a list.'),
  visual: flag.optional().describe('A screenshot alone may pass it, with no approval. Such a pass is no proof.'),
  ...hiddenKeys,
};

/** A plugin declares its keys of an assertion here. */
export interface PluginAssertionKeys {}

export type ContractFile = z.output<z.ZodObject<typeof fileKeys>> & {
  assertions: (Located<z.output<z.ZodObject<typeof assertionKeys>>> & PluginAssertionKeys)[];
};

export function contractSchema(pluginKeys: z.ZodRawShape): z.ZodType<ContractFile> {
  const assertions = list(entry({ ...assertionKeys, ...(pluginKeys as {}) }));
  return section({ ...fileKeys, assertions: assertions.describe('What must be true of the running app.') });
}

/** `increment` is the position, from 1, of the PRD that must first make it hold. */
export type Assertion = ContractFile['assertions'][number] & { increment: number; isJourney?: true };
export type Contract = Omit<ContractFile, 'assertions'> & { assertions: Assertion[] };
