import { z } from 'zod';
import { entry, list, regularExpression, section, text, verbatim, workspacePath } from '../fields.js';

export const secretScanSchema = section({
  failOnFiles: list(workspacePath),
  patterns: list(entry({ name: text, pattern: regularExpression, allowIn: list(workspacePath) })),
}).prefault({});

export const staticSchema = section({
  name: verbatim.optional(),
  description: verbatim.optional(),
  jsonAssertions: list(
    entry({ file: workspacePath, path: text, equals: z.custom<unknown>((value) => value !== undefined) }, ['equals']),
  ),
  fileAssertions: section({ required: list(workspacePath), forbidden: list(workspacePath) }).prefault({}),
  textAssertions: list(entry({ file: workspacePath, contains: list(text), notContains: list(text) })),
  secretScan: secretScanSchema,
});

export type StaticRules = Omit<z.output<typeof staticSchema>, 'name' | 'description'>;
export type SecretScan = StaticRules['secretScan'];
