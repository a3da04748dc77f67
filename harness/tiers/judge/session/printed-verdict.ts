import { z } from 'zod';
import type { AssertionResult } from '../../../model/results.js';
import type { Assertion } from '../../../spec/schemas/contract.js';

const words = z.coerce.string().nullish();
const verdictSchema = z.object({
  passed: z.boolean(),
  summary: words,
  issues: z
    .array(z.object({ id: words, contractAssertion: words, assertion: words, message: words, evidence: words }))
    .default([]),
});
const streamEventSchema = z.object({ type: z.string(), result: z.string().optional() });

type PrintedVerdict = z.output<typeof verdictSchema>;

function parsed<Value>(schema: z.ZodType<Value>, text: string): Value | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

/** The verdict JSON that a hedera-harness validator prints last: bare, fenced, or in a stream's `result` event. */
export function findPrintedVerdict(output: string): PrintedVerdict | undefined {
  const events = output
    .split('\n')
    .flatMap((line) => (line.startsWith('{') ? (parsed(streamEventSchema, line) ?? []) : []));
  // A stream's other events quote the page, which could hold a verdict of its own making.
  const text = (events.length > 0 ? (events.findLast(({ type }) => type === 'result')?.result ?? '') : output).slice(
    -100_000,
  );
  let last = '';
  let end = 0;
  for (const { index } of [...text.matchAll(/\{\s*"/g)].slice(0, 5000)) {
    // An object within a verdict is no verdict, and an earlier one is only a draft.
    if (index < end) continue;
    const object = objectAt(text, index);
    end = index + object.length;
    if (!object || object.includes('"passed"')) last = object;
  }
  return parsed(verdictSchema, last);
}

function objectAt(text: string, start: number): string {
  let depth = 0;
  for (const token of text.slice(start).matchAll(/"(?:[^"\\]|\\.)*"|[{}]/g)) {
    depth += token[0] === '{' ? 1 : token[0] === '}' ? -1 : 0;
    if (depth === 0) return text.slice(start, start + token.index + 1);
  }
  return '';
}

/** An issue that names no assertion of the contract counts against all of them: it must not be lost. */
export function verdictsOf(
  verdict: PrintedVerdict,
  asked: Assertion[],
  contract: Assertion[],
  startedAt: string,
): AssertionResult[] {
  const idOf = (issue: PrintedVerdict['issues'][number]): string | undefined =>
    contract.find(({ id }) =>
      [issue.contractAssertion, issue.assertion, issue.id].some(
        (name) => name?.trim().toLowerCase() === id.toLowerCase(),
      ),
    )?.id;
  const unexplained = !verdict.passed && verdict.issues.length === 0;
  return asked.map(({ id }) => {
    const issues = verdict.issues.filter((issue) => (idOf(issue) ?? id) === id);
    const texts = issues.flatMap((issue) => [issue.message, issue.evidence]).filter(Boolean);
    const evidence = texts.join('\n') || (verdict.summary ?? '');
    const passed = issues.length === 0 && !unexplained;
    const endedAt = new Date().toISOString();
    return { id, by: 'judge', passed, basis: 'unverified', evidence, verifications: [], startedAt, endedAt };
  });
}
