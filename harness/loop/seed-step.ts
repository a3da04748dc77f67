import path from 'node:path';
import { splitProtected } from '../spec/changes.js';
import { evidenceOf } from '../spec/check.js';
import { pathMatcher } from '../spec/path-pattern.js';
import { recordingsFolder } from '../spec/recordings.js';
import { sourceOfKey } from '../spec/spec.js';
import { infrastructure } from '../system/abort.js';
import { isInside, remove } from '../system/scratch.js';
import { firstLines } from '../system/text.js';
import { requirePrograms } from '../tiers/programs.js';
import { runPreflight, seedWorkspace } from '../workspace/seed.js';
import type { Run } from './run.js';
import { snapshot } from './survey.js';

export async function seed(run: Run): Promise<void> {
  const { spec, workspace, history, journal } = run;
  if (!spec.seed) throw new Error('A run was started with no seed.');
  const host = { ...run.hostFor(workspace), log: run.path('logs', 'seed.log') };

  journal.phase('seeding');
  const {
    files,
    submodules,
    uncommitted: _,
    ...origin
  } = await seedWorkspace(spec.seed, sourceOfKey(spec, 'seed'), workspace, host);
  if (submodules.length > 0)
    journal.warn(`The seed's submodules are empty in the workspace: ${submodules.join(', ')}.`);
  let baseCommit = await history.begin(run.treeOf(workspace, await withoutChecks(run, files)).shipped, 'Seed');
  await history.lendTo(workspace);

  for (const [kind, commands] of Object.entries({ preflight: spec.seed.preflight, baseline: spec.baseline })) {
    if (commands.length === 0) continue;
    journal.phase('seeding', kind);
    const defect = await runPreflight(commands, workspace, host, kind);
    if (defect)
      throw infrastructure(
        defect.message,
        'The seed must work before an agent is paid to build on it.',
        evidenceOf({ ...defect, message: '' }),
      );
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
    (pattern) => !present.some(pathMatcher([splitProtected(pattern).file])),
  )) {
    journal.warn(`"${entry}" in "protectedPaths" matches nothing in the seed, so it only forbids creating that.`);
  }
  journal.record({ type: 'seeded', ...origin, baseCommit });
}

/** A seed that is the user's own project also holds the spec, its checks and its recordings. The agent gets none of them. */
async function withoutChecks({ spec, workspace, journal }: Run, files: string[]): Promise<string[]> {
  const from = spec.seed?.from;
  const source = from?.kind === 'git' ? from.repo : from?.path;
  if (!source || !path.isAbsolute(source)) return files;
  const briefs = spec.prd.map(({ file }) => file);
  const turns = spec.generator.provider === 'replay' ? [spec.generator.turns] : [];
  const checks = [...spec.inputs, recordingsFolder(spec), ...turns].filter(
    (file) => isInside(source, file) && !briefs.includes(file),
  );
  const isCheck = pathMatcher(checks.map((file) => path.relative(source, file)));
  const withheld = files.filter(isCheck);
  for (const file of withheld) await remove(path.join(workspace, file));
  if (withheld.length > 0)
    journal.warn(
      `The spec's own files are left out of the workspace: ${firstLines(withheld, 5).replaceAll('\n', ', ')}.`,
    );
  return files.filter((file) => !isCheck(file));
}
