import { checkId } from '../model/check.js';
import type { AssertionResult } from '../model/results.js';
import { sentenceOf } from '../model/steps.js';
import type { RunState } from '../store/state.js';
import { firstLines } from '../system/text.js';
import { basisOf } from './assertions.js';
import { manualSteps } from './handoff.js';
import { bullets, codeBlock, literal, sectionsOf } from './markdown.js';
import { reasonOf } from './reason.js';
import { replacedRecordings } from './replaced-recordings.js';
import type { Report } from './report.js';

export const PULL_REQUEST_FILE = 'pull-request.md';

/** GitHub takes a description of 65,536 characters. */
const MAX_CONTRACT_LENGTH = 30_000;

export function hasPullRequest({ branch, base }: Report): boolean {
  return (branch ?? base) !== null;
}

/** The description of a pull request for the delivered branch. It may hold less than the run went on to build. */
export function pullRequestOf(state: RunState, report: Report): string {
  const commit = state.deliveries.findLast(({ to }) => to)?.commit;
  const digests = new Set((state.plan.branch ? state.plan.increments : state.deliveries).map(({ digest }) => digest));
  const started = state.incrementRuns.map((each) => each.started).filter(({ digest }) => digests.has(digest));
  const briefs = [...new Map(started.map(({ file, prd }) => [file, prd])).values()];
  const title = state.plan.increments.findLast(({ digest }) => digests.has(digest))?.title || report.specName;
  const isCurrent = state.plan.branch !== undefined || (report.passed && report.commit === commit);
  const stale = `The run went on after this branch's last commit, and ended as "${report.ending.kind}". Its report has the proof for that commit.`;
  const { testChange, proof, approval } = report;
  const doubts = [
    proof?.proven === false && 'Confirm that the change does what was asked: no check fails without it',
    testChange &&
      `Review the changes to the original tests${approval ? `, which ${literal(approval.by)} approved` : ''}: ${testChange.files.map(literal).join(', ')}`,
    state.plan.risk && `Risk: ${literal(state.plan.risk)}`,
  ].filter((item) => typeof item === 'string');
  const replaced = replacedRecordings(report).flatMap(({ heading, diff }, _, all) => [
    literal(heading),
    codeBlock(diff, Math.floor(12_000 / all.length)),
  ]);
  const sections = sectionsOf({
    'What was asked': briefs.map((brief) => codeBlock(brief, Math.floor(12_000 / briefs.length))),
    'The proof': isCurrent
      ? [reasonOf(report), proof ? `Proof: ${literal(proof.summary)}` : '', ...contractOf(state, report)]
      : [stale],
    'What needs a person': isCurrent
      ? [bullets(doubts), ...manualSteps(state, report), ...replaced]
      : ['Read the report.', ...replaced],
  });
  return `${[`# ${literal(title)}`, ...sections].join('\n\n')}\n`;
}

function contractOf({ plan }: RunState, { semanticValidation }: Report): string[] {
  const results = semanticValidation?.assertions ?? [];
  const heading = (result: AssertionResult): string =>
    `**${literal(result.id)}**${result.passed ? '' : ' (failed)'} ${literal(plan.statements?.[checkId('semantic', result.id)] ?? '')} (${basisOf(result)})`;
  const whole = results.flatMap((result) => {
    // With no observed values: they may hold the app's own tokens, and this text is published.
    const steps = (result.steps ?? []).map((step, index) => `${index + 1}. ${sentenceOf(step)}`);
    // In a code block, an app's text mentions nobody and links nowhere.
    return [heading(result), codeBlock(firstLines(steps, 40), 4000)];
  });
  return whole.join().length <= MAX_CONTRACT_LENGTH ? whole : [bullets(results.map(heading))];
}
