import path from 'node:path';
import { evidenceOf, type Defect } from '../../model/check.js';
import { RECIPE_FOLDER } from '../../model/workspace-layout.js';
import { splitProtected } from '../../spec/changes.js';
import { pathMatcher } from '../../spec/parse/path-pattern.js';
import { sourceOfKey, withRoot, type Spec } from '../../spec/spec.js';
import { withheldMatcher } from '../../spec/withheld.js';
import { infrastructure } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';
import { remove } from '../../system/scratch.js';
import { firstFew } from '../../system/text.js';
import { requirePrograms } from '../../tiers/programs.js';
import type { Seeded } from '../../workspace/fetch-tree.js';
import { usersGit } from '../../workspace/git.js';
import { preflightOnce } from '../../workspace/seed-cache.js';
import { runPreflight, seedWorkspace } from '../../workspace/seed.js';
import { guardPaths } from '../checks/protected-paths.js';
import type { Run } from '../context.js';
import { carriedSecretsIn, storeCarriedFiles } from '../files/carry-files.js';
import type { Recorder } from '../recorder.js';
import { tryInstall } from './seed-install.js';

export async function seed(run: Run): Promise<void> {
  const { job, recorder, workspace, resources } = run;
  const { spec } = job;
  const { folder, history } = workspace;
  if (!spec.seed) throw new Error('A run was started with no seed.');
  const host = { ...resources.hostFor(folder), log: recorder.path('logs', 'seed.log') };

  recorder.phase('seeding');
  // A fetch runs none of the seed's code, and may need the user's credentials.
  const { sandbox, ...unconfined } = host;
  const seeded = await seedWorkspace(spec.seed, sourceOfKey(spec, 'seed'), folder, unconfined);
  const { repo, ref, commit, files, checkout } = seeded;
  // The spec's own files are read from the checkout, committed or not.
  const isOwn = (file: string): boolean =>
    file.startsWith(`${RECIPE_FOLDER}/`) || spec.inputs.includes(path.join(spec.root, file));
  const uncommitted = job.branch ? [] : seeded.uncommitted?.filter((file) => !isOwn(file));
  for (const warning of warningsAbout({ ...seeded, uncommitted })) recorder.warn(warning);
  const { shipped } = workspace.treeOf(folder, await withoutChecks(spec, folder, files, recorder));
  let baseCommit = await history.begin(shipped, 'Seed', checkout);
  if (commit && path.isAbsolute(repo)) await history.keepTagsOf(usersGit(repo, host.env), commit);
  // Files in an empty submodule would replace it on the branch. Where there is no branch, the agent may fill it.
  const empty = spec.seed.from.kind === 'project' ? seeded.emptySubmodules : [];
  // A branch may move a submodule to another commit.
  const submodules = job.branch ? [] : [...seeded.submodules, ...empty];
  workspace.submodules = submodules;
  for (const warning of await storeCarriedFiles(spec, files, workspace.carriedFrom)) recorder.warn(warning);
  recorder.redactor.add(carriedSecretsIn(workspace.carriedFrom, spec));
  workspace.copyCarriedInto(folder);
  await history.copyGitInto(folder);

  for (const [kind, commands] of Object.entries({ preflight: spec.seed.preflight, baseline: spec.baseline })) {
    if (commands.length === 0) continue;
    recorder.phase('seeding', kind);
    // A baseline only looks. What it leaves against the spec's rules must not cost the agent an attempt.
    const undoDamage = kind === 'baseline' ? guardPaths(spec, workspace, baseCommit) : undefined;
    // Carried files are often credentials, which must not outlast the run in the cache. What a sandboxed
    // preflight installs may lead into this run's own HOME.
    const isPortable = spec.carryFiles.length === 0 && !sandbox;
    // The cache would not see a change to a script of the project's.
    const usesProject = commands.some(({ command }) => command.includes('{root}'));
    const isCached = kind === 'preflight' && job.cache !== false && isPortable && !usesProject;
    const runWith = (env: Environment): Promise<Defect | undefined> =>
      (isCached ? preflightOnce : runPreflight)(
        withRoot(commands, spec),
        folder,
        { ...host, env: { ...host.env, ...env } },
        kind,
      );
    // A service may need what the preflight installs.
    const defect = await (kind === 'baseline'
      ? resources.withServices({ cwd: folder, logs: recorder.path('logs', 'baseline') }, runWith)
      : runWith({}));
    if (defect)
      throw infrastructure(
        defect.message,
        'The seed must work before an agent is paid to build on it.',
        evidenceOf({ ...defect, message: '' }),
      );
    await undoDamage?.();
    const tree = await workspace.snapshot();
    if (tree !== (await history.treeOf(baseCommit))) {
      baseCommit = await history.commit(tree, kind === 'baseline' ? 'Baseline' : 'Preflight');
      await history.copyGitInto(folder);
    }
  }
  const lines = [...spec.commands, spec.smoke?.server, spec.reset].flatMap((each) => each?.command ?? []);
  requirePrograms(lines, host.env);
  await tryInstall(run, baseCommit);
  const present = spec.protectedPaths.length > 0 ? await history.filesOf(baseCommit) : [];
  for (const entry of spec.protectedPaths.filter(
    (pattern) => pattern !== RECIPE_FOLDER && !present.some(pathMatcher([splitProtected(pattern).file])),
  )) {
    recorder.warn(`"${entry}" in "protectedPaths" matches nothing in the seed, so it only forbids creating that.`);
  }
  recorder.record({ type: 'seeded', repo, ref, commit, baseCommit, submodules });
}

function warningsAbout({ emptySubmodules, pointers, uncommitted = [] }: Seeded): string[] {
  const about = (files: string[], cause: string, remedy = ''): string[] =>
    files.length > 0 ? [`${cause}: ${firstFew(files, 5)}. ${remedy}`.trim()] : [];
  return [
    ...about(
      emptySubmodules,
      "The seed's submodules are empty in the workspace",
      'They are filled from a local checkout in which `git submodule update --init --recursive` has run.',
    ),
    ...about(
      pointers,
      'These Git LFS files are only pointers in the workspace',
      'Run `git lfs pull` in the checkout first.',
    ),
    ...about(uncommitted, "The run starts from HEAD, without the checkout's uncommitted changes"),
  ];
}

async function withoutChecks(spec: Spec, folder: string, files: string[], recorder: Recorder): Promise<string[]> {
  const isCheck = withheldMatcher(spec);
  const withheld = files.filter(isCheck);
  for (const file of withheld) await remove(path.join(folder, file));
  // A recipe is always left out, so only other files need a warning.
  const unexpected = withheld.filter((file) => !file.startsWith(`${RECIPE_FOLDER}/`));
  if (unexpected.length > 0)
    recorder.warn(`The spec's own files are left out of the workspace: ${firstFew(unexpected, 5)}.`);
  return files.filter((file) => !isCheck(file));
}
