import path from 'node:path';
import { holds } from '../../model/check.js';
import { removeWithEmptyParents } from '../../system/scratch.js';
import { firstFew } from '../../system/text.js';
import type { Run } from '../context.js';
import { validationBefore } from '../stall-detection.js';

/** The rollback is a commit of its own, so the discarded one stays in the history. */
export async function rollBack(
  { recorder, workspace: { folder, history } }: Pick<Run, 'recorder' | 'workspace'>,
  to: string,
): Promise<void> {
  const { current, verdict, head } = recorder.state;
  const discarded = head!;
  const passing = new Set(verdict?.validation.outcomes.filter(holds).map(({ id }) => id));
  const broke = (validationBefore(current!, verdict)?.validation.outcomes ?? [])
    .filter((outcome) => holds(outcome) && !passing.has(outcome.id))
    .map(({ id }) => id);
  const changes = await history.changes(to, discarded);
  for (const { file } of changes) await removeWithEmptyParents(folder, path.join(folder, file));
  await history.restore(
    to,
    changes.filter(({ kind }) => kind !== 'added').map(({ file }) => file),
  );
  const commit = await history.commit(await history.treeOf(to), `Roll back attempt ${recorder.attempt}`);
  recorder.record({ type: 'rolled-back', commit, discarded, broke });
  await history.copyGitInto(folder);
  recorder.warn(
    `Attempt ${recorder.attempt} was rolled back, since it cost ${firstFew(broke, 5)}. Its commit is ${discarded.slice(0, 12)}.`,
  );
}
