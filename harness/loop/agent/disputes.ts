import type { Job } from '../../job/job.js';
import { checkId, earnsRepair, type Outcome } from '../../model/check.js';
import { DISPUTES_FILE } from '../../model/workspace-layout.js';
import { disputesOf, type Dispute } from '../../store/assertions.js';
import type { RunState } from '../../store/state.js';
import { firstFew, oneLine } from '../../system/text.js';

const MAX_REASON_LENGTH = 1500;

/** The assertions that fail among these outcomes, that the agent is shown, and that it has not disputed yet. */
export function disputableIds({ spec, judging }: Job, state: RunState, outcomes: Outcome[]): string[] {
  const failing = new Set(outcomes.filter(earnsRepair).map(({ id }) => id));
  const disputed = new Set(disputesOf(state).map(({ id }) => id));
  const assertions = judging === 'frozen' ? [] : (spec.contract?.assertions ?? []);
  return assertions
    .filter(({ id, hidden }) => failing.has(checkId('semantic', id)) && !hidden && !disputed.has(id))
    .map(({ id }) => id);
}

export function describeDisputing(ids: string[]): string {
  if (ids.length === 0) return '';
  return `
## If the judge is wrong

If the app does what an assertion states, and the judge checked the wrong thing, do not bend the app to it. Write a line
\`ID: your reason\` in ${DISPUTES_FILE}, and a fresh judge will test that. If you are right, this attempt is not counted.
You may do that once for each of: ${oneLine(firstFew(ids, 50), 1000)}
`;
}

/** A reason runs from a line that begins with an id, in any Markdown, to the next such line. */
export function readDisputes(note: string, ids: string[]): Dispute[] {
  const reasons = new Map<string, string>();
  let current: string | undefined;
  for (const line of note.split(/\r?\n/)) {
    const text = line.replace(/^[\s#>*`-]*(semantic:)?/i, '');
    const named = ids.find(
      (id) => text.toLowerCase().startsWith(id.toLowerCase()) && /^[*`\s]*(:|$|[-–—] )/.test(text.slice(id.length)),
    );
    current = named ?? current;
    const words = named ? text.slice(named.length).replace(/^[\s*`:–—-]+/, '') : line;
    if (current) reasons.set(current, `${reasons.get(current) ?? ''} ${words}`);
  }
  return [...reasons]
    .map(([id, reason]) => ({ id, reason: oneLine(reason, MAX_REASON_LENGTH) }))
    .filter(({ reason }) => reason !== '');
}
