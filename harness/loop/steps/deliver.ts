import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { FORMAT_VERSION, type EventOf } from '../../store/events.js';
import { guardsOf } from '../../store/state.js';
import type { Change } from '../../spec/changes.js';
import { journeyFile } from '../../spec/resources/journeys.js';
import { recordingFile, recordingFiles } from '../../spec/resources/recordings.js';
import { withheldMatcher } from '../../spec/withheld.js';
import { NOTES_FILE, requiresNotes } from '../../model/workspace-layout.js';
import { firstFew, oneLine } from '../../system/text.js';
import { trailerOf } from '../../workspace/delivered-work.js';
import { hasCommit, joinPaths, splitPaths, usersGit, type Git } from '../../workspace/git.js';
import { SEED_TAG } from '../../workspace/history.js';
import { commitToProject, largeFilesIn, type ProjectCommit } from '../../workspace/project-commit.js';
import { placeOnBranch } from '../../workspace/run-branch.js';
import type { Run } from '../context.js';

const MIB = 1024 * 1024;
/** GitHub warns of a larger file, and refuses one of twice the size. */
const LARGE_FILE_MIB = 50;

const deliverySchema = z.object({
  /** In the run's history. */
  source: z.string(),
  digest: z.string(),
  /** In the user's repository. */
  commit: z.string(),
});
const recordSchema = z.object({ formatVersion: z.literal(FORMAT_VERSION), deliveries: z.array(deliverySchema) });

type Context = Pick<Run, 'job' | 'host' | 'recorder' | 'workspace' | 'resources'>;
type Delivery = z.output<typeof deliverySchema>;

/** Puts a passing commit of the run's history on the run's branch of the project, as one commit. Safe to repeat. */
export async function deliver(
  run: Context,
  commit: string,
  { digest, title }: { digest: string; title: string },
): Promise<EventOf<'delivered'>['to']> {
  const { job, host, recorder } = run;
  const { spec } = job;
  const { history } = run.workspace;
  const base = recorder.state.seeded?.commit;
  if (spec.seed?.from.kind !== 'project' || !base) return undefined;
  const git = usersGit(spec.root, host.env);
  const record = recorder.path('deliveries.json');
  const deliveries = await readDeliveries(record, git);

  const recordings = await newRecordings(run, git, commit);
  const last = deliveries.at(-1);
  if (last?.source !== commit || last.digest !== digest) {
    const start = (await hasCommit(git, base))
      ? { base, parent: last?.commit ?? base, changes: await changesToDeliver(run, SEED_TAG, commit) }
      : await startWithoutBase(run, git, commit, last);
    const subject = oneLine(title, 72) || spec.name;
    const made = await commitToProject(spec.root, host.env, {
      ...start,
      changes: [...start.changes, ...recordings.map(({ file }): Change => ({ file, kind: 'added' }))],
      source: {
        gitDir: history.gitDir,
        commit: recordings.length > 0 ? await history.variantOf(commit, recordings) : commit,
      },
      message: `${subject}\n\nPassed the checks of ${oneLine(spec.name, 200)}.\n\n${await trailerOf(git, digest)}\n`,
    });
    for (const { file, bytes } of await largeFilesIn(git, made, LARGE_FILE_MIB * MIB))
      recorder.warnOnce(
        `The branch has a large file: ${file}, ${Math.round(bytes / MIB)} MiB. If it is generated, take it out of the commit before you merge.`,
      );
    deliveries.push({ source: commit, digest, commit: made });
    // Written before the branch moves, so that a repeat finds this commit and makes no second one.
    await writeFileAtomic(record, `${JSON.stringify({ formatVersion: FORMAT_VERSION, deliveries }, null, 2)}\n`);
  }
  const delivered = deliveries.at(-1)!.commit;
  const name = `harness/run-${path.basename(recorder.directory).replaceAll('.', '-')}`;
  const branch = await placeOnBranch(git, name, delivered, deliveries.at(-2)?.commit);
  return { branch, commit: delivered, recordings: recordings.map(({ file }) => file) };
}

/** The recordings that held on this commit, so that the feature arrives with its tests. */
async function newRecordings(
  { job: { spec }, recorder, resources }: Context,
  git: Git,
  commit: string,
): Promise<{ file: string; text: string }[]> {
  // Such a folder is in the user's own checkout, where a second copy would stand in the way of the merge.
  if (!spec.contract || spec.semantic.recordings) return [];
  const checked = recorder.state.validations.findLast((each) => each.commit === commit);
  const held = (checked?.validation.semantic?.assertions ?? [])
    .filter(({ passed, by, recording }) => passed && (by === 'replay' || (recording && recording.state !== 'not-kept')))
    .map(({ id }) => id);
  const recordings = spec.contract.assertions.flatMap((assertion) => {
    const { own, delivered } = recordingFiles(spec, assertion);
    const text = resources.recordings.get(assertion.id);
    const isNew = held.includes(assertion.id) && recordingFile(spec, assertion) === own;
    if (!isNew || !text) return [];
    const isNewJourney = guardsOf(recorder.state).some(({ id }) => id === assertion.id);
    return [
      { file: path.relative(spec.root, delivered), text },
      ...(isNewJourney ? [journeyFile(assertion, spec)] : []),
    ];
  });
  if (recordings.length === 0) return [];
  // Git fails if it ignores none of them.
  const ignored = await git(['check-ignore', '-z', '--stdin'], joinPaths(recordings.map(({ file }) => file))).catch(
    () => '',
  );
  return recordings.filter(({ file }) => !splitPaths(ignored).includes(file));
}

async function changesToDeliver({ job, workspace: { history } }: Context, from: string, to: string): Promise<Change[]> {
  const isWithheld = withheldMatcher(job.spec);
  const keepsNotes =
    requiresNotes(job.checks.map(({ id }) => id)) || (await history.textAt(SEED_TAG, NOTES_FILE)) !== undefined;
  return (await history.changes(from, to)).filter(
    ({ file }) => !isWithheld(file) && (file !== NOTES_FILE || keepsNotes),
  );
}

/**
 * For a project that no longer has the commit from which the run started. The work goes on top of its HEAD. If that has
 * changed the same files, a commit of its own first puts them back, so that the loss of those changes shows.
 */
async function startWithoutBase(
  run: Context,
  git: Git,
  commit: string,
  last: Delivery | undefined,
): Promise<Pick<ProjectCommit, 'base' | 'parent' | 'changes'>> {
  const { job, host, recorder, workspace } = run;
  const tip = last?.commit ?? (await git(['rev-parse', '--verify', 'HEAD'])).trim();
  const since = last?.source ?? SEED_TAG;
  const restored = await commitToProject(job.spec.root, host.env, {
    base: tip,
    parent: tip,
    changes: await changesToDeliver(run, commit, since),
    source: { gitDir: workspace.history.gitDir, commit: since },
    message: 'Put back the files as the run found them\n',
  });
  const overlap = splitPaths(await git(['diff-tree', '-r', '-z', '--name-only', tip, restored]));
  recorder.warnOnce(
    'The project no longer has the commit that the run started from, so the branch starts from HEAD. The checks did not run on that: run them again on the branch.',
  );
  if (overlap.length > 0)
    recorder.warnOnce(
      `The branch undoes the project's own changes to ${firstFew(overlap, 5)} in a commit before the run's. To keep them, cherry-pick the run's commit instead of merging.`,
    );
  const base = overlap.length > 0 ? restored : tip;
  return { base, parent: base, changes: await changesToDeliver(run, since, commit) };
}

/** Less those that git has pruned since the user deleted their branch. */
async function readDeliveries(file: string, git: Git): Promise<Delivery[]> {
  if (!existsSync(file)) return [];
  const { deliveries } = recordSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  const found = await git(['cat-file', '--batch-check'], deliveries.map(({ commit }) => `${commit}\n`).join(''));
  return deliveries.filter(({ commit }) => found.includes(`${commit} commit`));
}
