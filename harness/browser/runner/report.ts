import { readFileSync } from 'node:fs';
import { z } from 'zod';
import type { Diagnostics } from '../../model/check.js';
import { readJson } from '../../system/errors.js';
import { plain } from '../../system/text.js';
import { PAGE_SNAPSHOT } from '../diagnostics.js';
import { DIAGNOSTICS_ATTACHMENT } from './attach.js';

const text = z.string().default('').transform(plain);
const errorSchema = z
  .object({
    message: text,
    value: text,
    snippet: text,
    stack: text,
    location: z.object({ file: z.string(), line: z.number() }).optional(),
  })
  .transform(({ message, value, snippet, stack, location }) => ({
    message: message || value,
    /** The test's code around the error, and the stack. */
    source: [snippet, ...(stack.match(/^ +at .*/gm) ?? [])].join('\n'),
    location,
  }));

const testSchema = z.object({
  file: z.string(),
  line: z.number(),
  title: z.string(),
  expectedStatus: z.string(),
  status: z.enum(['expected', 'unexpected', 'flaky', 'skipped']),
  startedAt: z.number(),
  durationMs: z.number(),
  errors: z.array(errorSchema),
  attachments: z.array(z.object({ name: z.string(), path: z.string().optional(), text: z.string().optional() })),
});

export const pictureSchema = z.object({ image: z.string(), text: z.string() });

export const reportSchema = z.object({
  isComplete: z.boolean(),
  tests: z.array(testSchema),
  errors: z.array(errorSchema),
});

export type PlaywrightTest = z.output<typeof testSchema>;
export type PlaywrightReport = z.output<typeof reportSchema>;

export function describeErrors(errors: PlaywrightReport['errors']): string {
  return errors.map(({ message, source }) => `${message}\n\n${source}`.trim()).join('\n\n');
}

/** The runner's own snapshot stands in where the page had closed before ours. */
export function diagnosticsOf(test: PlaywrightTest): Diagnostics {
  const own = test.attachments.find(({ name }) => name === DIAGNOSTICS_ATTACHMENT)?.text ?? '{}';
  const diagnostics = z.record(z.string(), z.string()).parse(JSON.parse(own));
  const snapshot =
    diagnostics[PAGE_SNAPSHOT] ??
    /^```yaml\n([^]*?)^```/m.exec(errorContextOf(test))?.[1]?.replace(/ \[(ref|cursor)=\w+\]/g, '');
  return { ...diagnostics, ...(snapshot && { [PAGE_SNAPSHOT]: snapshot }) };
}

export function attachedJson<Value>(test: PlaywrightTest, name: string, schema: z.ZodType<Value>): Value | undefined {
  const file = test.attachments.find((each) => each.name === name)?.path;
  return file === undefined ? undefined : readJson(file, schema);
}

export function errorContextOf(test: PlaywrightTest): string {
  const file = test.attachments.find(({ name }) => name === 'error-context')?.path;
  return file ? readFileSync(file, 'utf8') : '';
}
