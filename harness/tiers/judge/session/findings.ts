import { z } from 'zod';
import type { Spec } from '../../../spec/spec.js';
import { clip } from '../../../system/text.js';
import { NOTHING_CRASHED, reproductionOf } from '../recordings/reproduction.js';
import { ToolError } from '../steps/code.js';
import { shownSteps } from '../steps/step-log.js';
import type { AssertionSession } from './assertion-session.js';
import type { ReportedFinding } from './notebook.js';

/** A shorter quote could be found in any brief. */
const MIN_QUOTE_LENGTH = 15;
const CRASHES = 'harnessOf(page).crashes(last.reply)';

export const findingShape = {
  id: z.string().describe('The assertion during which you saw it'),
  summary: z.string().trim().min(1).max(1000).describe('What is wrong, and where'),
  quote: z.string().trim().min(1).optional().describe('The line of the brief that it contradicts, word for word'),
  crash: z.boolean().optional().describe('An uncaught exception, or a status from 500 up'),
};

export type FindingClaim = z.output<z.ZodObject<typeof findingShape>>;

/** Without markup, line breaks or case, none of which a quote need keep. */
export function wordsOf(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ');
}

export function isInBrief(quote: string, { prd }: Pick<Spec, 'prd'>): boolean {
  const words = wordsOf(quote);
  return words.length >= MIN_QUOTE_LENGTH && prd.some(({ text }) => wordsOf(text).includes(words));
}

/** A finding whose steps have run in `session`. One that would fail the run is not taken on the judge's word. */
export async function confirmFinding(
  { crash, ...claim }: FindingClaim,
  session: AssertionSession,
): Promise<ReportedFinding> {
  const { context } = session.app;
  if (crash) {
    await session.run('await settled(2000);');
    if (!(await session.run(`return ${CRASHES}.length;`)))
      throw new ToolError('These steps caused no uncaught exception, and no status from 500 up.');
    const code = `await settled(2000);\nexpect(seen(${CRASHES})).toEqual([]);`;
    if (!session.failure) await session.verify(session.step('verification', NOTHING_CRASHED, code));
  }
  const { failure } = session;
  if (claim.quote && !failure)
    throw new ToolError('End the steps with a verification of what the brief says, which fails.');
  const blocks = crash === true || claim.quote !== undefined;
  return {
    ...claim,
    blocks,
    observed: failure && clip(failure.observed, 1000),
    steps: shownSteps(session.support.steps.all, context),
    reproduction: blocks && failure ? reproductionOf(session.assertion, failure, context) : undefined,
  };
}
