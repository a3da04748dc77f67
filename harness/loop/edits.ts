import type { EventOf } from '../report/events.js';
import { firstFew } from '../system/text.js';
import type { Run } from './run.js';
import { snapshot } from './survey.js';

export const MAX_FILES_LISTED = 200;

type Author = EventOf<'edits-committed'>['by'];

const MESSAGES: Record<Author, string> = {
  user: 'Edits by the user',
  run: 'What the run left uncommitted',
  unknown: 'Changes found after a crash',
};

/** Commits what changed in the workspace while the run lay still, apart from what the run itself left there. */
export async function keepEdits(run: Run): Promise<void> {
  const { head, finished, openTurn } = run.journal.state;
  if (!head) return;
  const now = await snapshot(run);
  const left = finished?.tree;
  if (left === undefined) {
    if (!openTurn?.returned) await commitAs(run, 'unknown', now);
  } else if (now !== left || (openTurn && !openTurn.returned)) {
    await commitAs(run, 'run', left);
    await commitAs(run, 'user', now);
  }
  await run.history.lendTo(run.workspace);
}

async function commitAs({ history, journal }: Run, by: Author, tree: string): Promise<void> {
  const files = (await history.changes(journal.state.head!, tree)).map(({ file }) => file);
  if (files.length === 0) return;
  const commit = await history.commit(tree, MESSAGES[by]);
  journal.record({ type: 'edits-committed', by, commit, tree, files: files.slice(0, MAX_FILES_LISTED) });
  if (by === 'user') journal.note(`your edits are kept in a commit of their own: ${firstFew(files, 5)}`);
}
