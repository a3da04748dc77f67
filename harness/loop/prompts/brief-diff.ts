import { structuredPatch } from 'diff';
import { editedByUser, type RunState } from '../../store/state.js';
import { VENDORED_CONTRACT, VENDORED_PRD } from '../../model/workspace-layout.js';
import { clip, firstFew, indent } from '../../system/text.js';

const MAX_DIFF_BYTES = 6000;
const MAX_CHANGED_LINES = 2000;

/** What has changed since the agent last worked on this increment: its brief, its contract and the user's own edits. */
export function describeChanges({ incrementRuns, current, edits, attempts }: RunState): string {
  const now = current?.started;
  const earlier = incrementRuns.findLast((each) => each.started.file === now?.file && each.attempts.length > 0);
  const then = earlier?.started ?? now;
  const edited = editedByUser(edits, attempts.at(-1)?.turn.at);
  const blocked = earlier?.attempts.at(-1)?.turn.blocked;
  const parts = [
    diffOf('brief', VENDORED_PRD, then?.prd, now?.prd),
    diffOf('contract', VENDORED_CONTRACT, then?.contract, now?.contract),
  ].filter(Boolean);
  return [
    ...(parts.length > 0 ? parts : ['The brief and the contract are as they were.']),
    ...(edited.length > 0
      ? [`A person edited these files. Keep that work: ${firstFew([...new Set(edited)], 30)}`]
      : []),
    ...(blocked
      ? [`The last attempt gave up for this reason, which a person has since read:\n\n${indent(blocked)}`]
      : []),
  ].join('\n\n');
}

function diffOf(name: string, file: string, before = '', after = ''): string {
  if (before.trim() === after.trim()) return '';
  const [old, current] = [`${before.trim()}\n`, `${after.trim()}\n`];
  const patch = structuredPatch('', '', old, current, '', '', { context: 2, maxEditLength: MAX_CHANGED_LINES });
  if (!patch) return `The ${name} was rewritten. Read all of ${file}.`;
  const lines = patch.hunks.map((hunk) => hunk.lines.join('\n')).join('\n…\n');
  return `The ${name} (${file}) has changed. "-" marks what no longer holds, and "+" what is new.\n\n${indent(clip(lines, MAX_DIFF_BYTES))}`;
}
