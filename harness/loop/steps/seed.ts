import path from 'node:path';
import { splitProtected } from '../../spec/changes.js';
import { evidenceOf } from '../../model/check.js';
import { pathMatcher } from '../../spec/parse/path-pattern.js';
import { sourceOfKey } from '../../spec/spec.js';
import { withheldMatcher } from '../../spec/withheld.js';
import { RECIPE_FOLDER } from '../../model/workspace-layout.js';
import { infrastructure } from '../../system/abort.js';
import { remove } from '../../system/scratch.js';
import { firstFew } from '../../system/text.js';
import { requirePrograms } from '../../tiers/programs.js';
import { preflightOnce } from '../../workspace/seed-cache.js';
import { runPreflight, seedWorkspace } from '../../workspace/seed.js';
import { bringCarried, storeCarried } from '../files/carry-files.js';
import { guardPaths } from '../checks/protected-paths.js';
import type { Run } from '../context.js';
import { snapshot } from '../files/snapshot.js';

export async function seed(run: Run): Promise<void> {
  const { spec, workspace, history, journal } = run;
  if (!spec.seed) throw new Error('A run was started with no seed.');
  const host = { ...run.hostFor(workspace), log: run.path('logs', 'seed.log') };

  journal.phase('seeding');
  const {
    files,
    submodules,
    uncommitted = [],
    ...origin
  } = await seedWorkspace(spec.seed, sourceOfKey(spec, 'seed'), workspace, host);
  if (submodules.length > 0)
    journal.warn(`The seed's submodules are empty in the workspace: ${submodules.join(', ')}.`);
  if (uncommitted.length > 0)
    journal.warn(`The run starts from HEAD, without the checkout's uncommitted changes: ${firstFew(uncommitted, 5)}.`);
  let baseCommit = await history.begin(run.treeOf(workspace, await withoutChecks(run, files)).shipped, 'Seed');
  await storeCarried(run, files);
  bringCarried(run, workspace);
  await history.lendTo(workspace);

  for (const [kind, commands] of Object.entries({ preflight: spec.seed.preflight, baseline: spec.baseline })) {
    if (commands.length === 0) continue;
    journal.phase('seeding', kind);
    // A baseline only looks. What it leaves against the spec's rules must not cost the agent an attempt.
    const undoDamage = kind === 'baseline' ? guardPaths(run, baseCommit) : undefined;
    // Carried files are often credentials, which must not outlast the run in the cache.
    const isCached = kind === 'preflight' && run.job.cache !== false && spec.carryFiles.length === 0;
    const defect = await (isCached ? preflightOnce : runPreflight)(commands, workspace, host, kind);
    if (defect)
      throw infrastructure(
        defect.message,
        'The seed must work before an agent is paid to build on it.',
        evidenceOf({ ...defect, message: '' }),
      );
    await undoDamage?.();
    const tree = await snapshot(run);
    if (tree !== (await history.treeOf(baseCommit))) {
      baseCommit = await history.commit(tree, kind === 'baseline' ? 'Baseline' : 'Preflight');
      await history.lendTo(workspace);
    }
  }
  requirePrograms(
    [...spec.commands, ...(spec.smoke ? [spec.smoke.server] : [])].map(({ command }) => command),
    host.env,
  );
  const present = await history.filesOf(baseCommit);
  for (const entry of spec.protectedPaths.filter(
    (pattern) => pattern !== RECIPE_FOLDER && !present.some(pathMatcher([splitProtected(pattern).file])),
  )) {
    journal.warn(`"${entry}" in "protectedPaths" matches nothing in the seed, so it only forbids creating that.`);
  }
  journal.record({ type: 'seeded', ...origin, baseCommit });
}

async function withoutChecks({ spec, workspace, journal }: Run, files: string[]): Promise<string[]> {
  const isCheck = withheldMatcher(spec);
  const withheld = files.filter(isCheck);
  for (const file of withheld) await remove(path.join(workspace, file));
  // A recipe is always left out, so only other files are worth a word.
  const unexpected = withheld.filter((file) => !file.startsWith(`${RECIPE_FOLDER}/`));
  if (unexpected.length > 0)
    journal.warn(`The spec's own files are left out of the workspace: ${firstFew(unexpected, 5)}.`);
  return files.filter((file) => !isCheck(file));
}
