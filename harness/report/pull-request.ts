import { checkId } from '../model/check.js';
import type { ChangedFile } from '../model/results.js';
import { sentenceOf } from '../model/steps.js';
import { NOTES_FILE, requiresNotes } from '../model/workspace-layout.js';
import type { RunState } from '../store/state.js';
import { firstLines } from '../system/text.js';
import { basisOf } from './assertions.js';
import { codeBlock, codeSpan, inert, sectionsOf } from './markdown.js';
import { publishable, withoutTokens, type Private } from './publishable.js';
import type { Report } from './report.js';
import { latestBriefs, reviewOf, type Review, type ReviewedCheck } from './review.js';

export const PULL_REQUEST_FILE = 'pull-request.md';

/** For each of at most nine parts, since GitHub takes a text of 65,536 characters. */
const PART_LENGTH = 7000;

interface Graded {
  heading: string;
  steps: string[];
}

/** A run from a seed delivers no branch, but what it passed can be promoted to one. */
export function hasPullRequest({ branch, base, passed, comparison }: Report): boolean {
  return (branch ?? base) !== null || (passed && comparison !== null);
}

/** The description of a pull request for the branch that was delivered or checked. */
export function pullRequestOf(state: RunState, report: Report, hidden: Private): string {
  const { title, review, contract } = publishable(describeBranch(state, report), hidden);
  const { headline, reason, message, proof, asked, files, size, callouts, failures, newlyPassing, notes } = review;
  const sections = sectionsOf({
    'What was asked': asked.map(({ text }) => codeBlock(text, Math.floor(PART_LENGTH / 2 / asked.length))),
    'What changed': [
      `${size}.`,
      within([...callouts.map((line) => `- **${inert(line)}**`), ...files.map(fileLine)], '\n'),
    ],
    ...(failures.length > 0 && { 'What fails': [within(failures.map(failureOf))] }),
    'What newly passes': [
      within(
        newlyPassing.map((check) => `- ${nameOf(check)}`),
        '\n',
      ),
    ],
    'What was not checked': [
      within(
        review.notChecked.map((line) => `- ${inert(line)}`),
        '\n',
      ) || 'No gap is known. That is no proof of none.',
    ],
    'What a person did or must know': [
      within(notes.map(({ text, quote }) => (quote ? quoted(inert(text), quote) : `- ${inert(text)}`))),
    ],
    ...(contract.length > 0 && { 'How the contract was checked': [contractOf(contract)] }),
  });
  const verdict = quoted(`**${headline}.** ${reason}`, message);
  return `${[`# ${inert(title)}`, verdict, ...(proof ? [`Proof: ${inert(proof)}`] : []), ...sections].join('\n\n')}\n`;
}

/** A delivered branch may hold less than the run went on to build. */
function describeBranch(state: RunState, report: Report): { title: string; review: Review; contract: Graded[] } {
  const { plan, deliveries, validations } = state;
  const delivery = deliveries.findLast(({ to }) => to) ?? (plan.branch ? undefined : deliveries.at(-1));
  const checked = validations.findLast(({ commit }) => commit === (delivery?.commit ?? state.head))?.validation;
  const isLeftOut = ({ path, kind }: ChangedFile): boolean =>
    delivery !== undefined && path === NOTES_FILE && kind === 'added' && !requiresNotes(plan.checkIds);
  const whole = reviewOf(state, report, checked?.changes?.filter((file) => !isLeftOut(file)) ?? []);
  const digests = new Set((plan.branch ? plan.increments : deliveries).map(({ digest }) => digest));
  const title = plan.increments.findLast(({ digest }) => digests.has(digest))?.title || report.specName;
  const review = { ...whole, asked: latestBriefs(whole.asked.filter(({ digest }) => digests.has(digest))) };
  if (plan.branch || (report.passed && report.commit === delivery?.commit))
    return { title, review, contract: gradedOf(state, report) };
  const earlier = {
    headline: 'An earlier commit passed',
    reason: `The run went on after this branch's last commit, and ended as "${report.ending.kind}". Its report has the proof for that commit.`,
    notChecked: checked?.notChecked ?? [],
  };
  const later = { message: undefined, proof: undefined, failures: [], newlyPassing: [] };
  return { title, review: { ...review, ...earlier, ...later }, contract: [] };
}

function gradedOf({ statements }: RunState, { semanticValidation }: Report): Graded[] {
  return (semanticValidation?.assertions ?? []).map((result) => ({
    heading: `${result.id}${result.passed ? '' : ' (failed)'}: ${statements[checkId('semantic', result.id)] ?? ''} (${basisOf(result)})`,
    // With no observed values: they may hold the app's own tokens.
    steps: (result.steps ?? []).map((step, index) => `${index + 1}. ${sentenceOf(step)}`),
  }));
}

function contractOf(contract: Graded[]): string {
  const whole = contract.map(({ heading, steps }) => quoted(`Assertion ${inert(heading)}`, firstLines(steps, 40)));
  const fits = whole.join('\n\n').length <= 2 * PART_LENGTH;
  return fits
    ? whole.join('\n\n')
    : within(
        contract.map(({ heading }) => `- ${inert(heading)}`),
        '\n',
      );
}

function fileLine({ path, kind, added, removed }: ChangedFile): string {
  return `- ${codeSpan(path)} ${kind}, +${added} −${removed}`;
}

function nameOf({ id, statement }: ReviewedCheck): string {
  return `${codeSpan(id)}${statement ? ` ${inert(statement)}` : ''}`;
}

function failureOf(check: ReviewedCheck): string {
  return quoted(`**${check.label ?? 'fails'}:** ${nameOf(check)}`, [check.message, check.cause].join('\n'));
}

/** A code block needs a paragraph before it: after a list, it would be read as Markdown. */
function quoted(paragraph: string, quote = ''): string {
  return [paragraph, codeBlock(withoutTokens(quote), 3000)].filter(Boolean).join('\n\n');
}

/** As many whole blocks as fit in one part. */
function within(blocks: string[], separator = '\n\n'): string {
  let room = PART_LENGTH;
  const shown = blocks.filter(({ length }) => (room -= length + separator.length) >= 0);
  const rest = blocks.length - shown.length;
  return `${shown.join(separator)}${rest > 0 ? `\n\n… and ${rest} more, in the report.` : ''}`;
}
