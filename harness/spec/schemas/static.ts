import { z } from 'zod';
import { entry, list, regularExpression, section, shorthand, text, verbatim, workspacePath } from '../fields.js';
import { hiddenKeys } from '../hidden.js';

export const secretScanSchema = section({
  failOnFiles: list(workspacePath),
  patterns: list(entry({ name: text, pattern: regularExpression, allowIn: list(workspacePath), ...hiddenKeys })),
}).prefault({});

/** A path, alone or with the keys that hide it. */
export const fileRuleSchema = shorthand('path', section({ path: workspacePath, ...hiddenKeys }));
export type FileRule = z.output<typeof fileRuleSchema>;

export const staticSchema = section({
  name: verbatim.optional(),
  description: verbatim.optional(),
  jsonAssertions: list(
    entry(
      { file: workspacePath, path: text, equals: z.custom<unknown>((value) => value !== undefined), ...hiddenKeys },
      ['equals'],
    ),
  ),
  fileAssertions: section({ required: list(fileRuleSchema), forbidden: list(fileRuleSchema) }).prefault({}),
  textAssertions: list(entry({ file: workspacePath, contains: list(text), notContains: list(text), ...hiddenKeys })),
  secretScan: secretScanSchema,
});

export type StaticRules = Omit<z.output<typeof staticSchema>, 'name' | 'description'>;
export type SecretScan = StaticRules['secretScan'];
