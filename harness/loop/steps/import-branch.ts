import { cpSync } from 'node:fs';
import path from 'node:path';
import { withheldMatcher } from '../../spec/withheld.js';
import { remove, withScratch } from '../../system/scratch.js';
import { firstFew } from '../../system/text.js';
import { exportBranch } from '../../workspace/branch.js';
import { SEED_TAG } from '../../workspace/history.js';
import type { Run } from '../context.js';
import { MAX_FILES_LISTED } from '../files/user-edits.js';

/** Takes the place of an agent's turn: the workspace, which holds the base, gets the branch's files. */
export async function importBranch({ job, host, recorder, workspace }: Run): Promise<void> {
  const { spec, branch } = job;
  const { folder, history } = workspace;
  const isCheck = withheldMatcher(spec);
  recorder.phase('seeding', 'the branch');
  await withScratch('branch', async (scratch) => {
    const files = await exportBranch(spec.root, branch!, scratch, host.env);
    for (const file of await history.filesOf(SEED_TAG)) await remove(path.join(folder, file));
    for (const file of files.filter((each) => !isCheck(each))) {
      await remove(path.join(folder, file));
      cpSync(path.join(scratch, file), path.join(folder, file), { verbatimSymlinks: true });
    }
  });
  const tree = await workspace.snapshot();
  const files = (await history.changes(recorder.state.head!, tree)).map(({ file }) => file);
  const commit = await history.commit(tree, 'The branch');
  recorder.record({ type: 'edits-committed', by: 'branch', commit, tree, files: files.slice(0, MAX_FILES_LISTED) });
  await history.copyGitInto(folder);

  if (files.length === 0) recorder.warn(`Nothing differs from ${branch!.base}.`);
  const checks = job.changedChecks ?? [];
  if (checks.length > 0) recorder.warn(`The branch changes the checks themselves: ${firstFew(checks, 10)}.`);
}
