import type { EventOf } from '../../store/events.js';
import { EDIT_TITLES, type RunState } from '../../store/state.js';
import { firstFew } from '../../system/text.js';
import type { History } from '../../workspace/history.js';
import type { Run } from '../context.js';

export const MAX_FILES_LISTED = 200;

type Context = Pick<Run, 'recorder' | 'workspace'>;
type Author = EventOf<'edits-committed'>['by'];

/** Commits what changed in the workspace while the run was stopped, apart from what the run itself left there. */
export async function keepEdits(run: Context): Promise<void> {
  const { recorder, workspace } = run;
  const { head, finished, openTurn } = recorder.state;
  if (!head) return;
  const now = await workspace.snapshot();
  const left = finished?.tree;
  if (left === undefined) {
    if (!openTurn?.returned) await commitAs(run, 'unknown', now);
  } else if (now !== left || (openTurn && !openTurn.returned)) {
    await commitAs(run, 'run', left);
    await commitAs(run, 'user', now);
  }
  await workspace.history.copyGitInto(workspace.folder);
}

async function commitAs({ recorder, workspace: { history } }: Context, by: Author, tree: string): Promise<void> {
  const files = (await history.changes(recorder.state.head!, tree)).map(({ file }) => file);
  if (files.length === 0) return;
  const commit = await history.commit(tree, EDIT_TITLES[by]);
  recorder.record({ type: 'edits-committed', by, commit, tree, files: files.slice(0, MAX_FILES_LISTED) });
  if (by === 'user') recorder.note(`your edits are kept in a commit of their own: ${firstFew(files, 5)}`);
}

/**
 * The files that only the user has changed, each with the commit of their latest edit. One that the agent had changed
 * before is not among them, or an edit of one line would vouch for all that the agent did to it.
 */
export async function usersFiles(
  history: History,
  base: string,
  edits: RunState['edits'],
): Promise<Map<string, string>> {
  const commits = new Map<string, string>();
  for (const { commit } of edits.filter(({ by }) => by === 'user')) {
    const byOthers = await changedSince(history, base, commits, `${commit}^`);
    for (const { file } of await history.changes(`${commit}^`, commit))
      if (!byOthers.has(file)) commits.set(file, commit);
  }
  return commits;
}

/** The files in which `commit` differs from the user's latest edit of them, or else from the base. */
export async function changedSince(
  history: History,
  base: string,
  edits: Map<string, string>,
  commit: string,
): Promise<Set<string>> {
  const changed = new Set<string>();
  for (const from of new Set([base, ...edits.values()])) {
    for (const { file } of await history.changes(from, commit))
      if ((edits.get(file) ?? base) === from) changed.add(file);
  }
  return changed;
}
