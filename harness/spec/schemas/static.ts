import { z } from 'zod';
import { entry, list, regularExpression, section, shorthand, text, verbatim, workspacePath } from '../parse/fields.js';
import { hiddenKeys } from '../parse/hidden.js';

export const secretScanSchema = section({
  failOnFiles: list(workspacePath).describe('Paths that must not be on disk.'),
  patterns: list(
    entry({
      name: text.describe('Names the test secret-pattern:NAME.'),
      pattern: regularExpression.describe('A JavaScript regular expression.'),
      allowIn: list(workspacePath).describe('Files, folders or globs in which it may match.'),
      ...hiddenKeys,
    }),
  ).describe('What no file that would ship may match.'),
}).prefault({});

/** A path, alone or with the keys that hide it. */
export const fileRuleSchema = shorthand(
  'path',
  section({ path: workspacePath.describe('A path in the workspace, or a glob.'), ...hiddenKeys }),
);
export type FileRule = z.output<typeof fileRuleSchema>;

export const staticSchema = section({
  name: verbatim.optional().describe('A label for this file.'),
  description: verbatim.optional().describe('What this file is for.'),
  jsonAssertions: list(
    entry(
      {
        file: workspacePath.describe('The file, in the workspace.'),
        path: text.describe('The path to the value, such as scripts.build or list[0].name.'),
        equals: z
          .custom<unknown>((value) => value !== undefined)
          .describe('The value. A scalar equals a list of just that scalar.'),
        ...hiddenKeys,
      },
      ['equals'],
    ),
  ).describe('Values that JSON files must have.'),
  fileAssertions: section({
    required: list(fileRuleSchema).describe('Each must exist.'),
    forbidden: list(fileRuleSchema).describe('None may be on disk, ignored or not.'),
  })
    .prefault({})
    .describe('Files that must or must not exist.'),
  textAssertions: list(
    entry({
      file: workspacePath.describe('The file, in the workspace.'),
      contains: list(text).describe('Texts that it must have.'),
      notContains: list(text).describe('Texts that it must lack.'),
      ...hiddenKeys,
    }),
  ).describe('Texts that files must have or lack.'),
  secretScan: secretScanSchema.describe('Secrets that must not ship, besides those that the spec names.'),
});

export type StaticRules = Omit<z.output<typeof staticSchema>, 'name' | 'description'>;
export type SecretScan = StaticRules['secretScan'];
