import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { FORMAT_VERSION } from '../../store/events.js';
import type { Spec } from '../../spec/spec.js';
import { withheldMatcher } from '../../spec/withheld.js';
import { NOTES_FILE, requiresNotes } from '../../model/workspace-layout.js';
import type { Environment } from '../../system/environment.js';
import { oneLine } from '../../system/text.js';
import { usersGit, type Git } from '../../workspace/git.js';
import { SEED_TAG } from '../../workspace/history.js';
import { commitToProject } from '../../workspace/project-commit.js';
import { prefixOf } from '../../workspace/project.js';
import { placeOnBranch } from '../../workspace/run-branch.js';
import type { Run } from '../context.js';

const TRAILER = 'Harness-Increment';

const deliverySchema = z.object({
  /** In the run's history. */
  source: z.string(),
  digest: z.string(),
  /** In the user's repository. */
  commit: z.string(),
});
const recordSchema = z.object({ formatVersion: z.literal(FORMAT_VERSION), deliveries: z.array(deliverySchema) });

type Delivery = z.output<typeof deliverySchema>;

/** Puts a passing commit of the run's history on the run's branch of the project, as one commit. Safe to repeat. */
export async function deliver(
  { job, host, recorder, workspace: { history } }: Pick<Run, 'job' | 'host' | 'recorder' | 'workspace'>,
  commit: string,
  { digest, title }: { digest: string; title: string },
): Promise<{ branch: string; commit: string } | undefined> {
  const { spec } = job;
  const base = recorder.state.seeded?.commit;
  if (spec.seed?.from.kind !== 'project' || !base) return undefined;
  const git = usersGit(spec.root, host.env);
  const record = recorder.path('deliveries.json');
  const deliveries = await readDeliveries(record, git);

  const last = deliveries.at(-1);
  if (last?.source !== commit || last.digest !== digest) {
    const isWithheld = withheldMatcher(spec);
    const keepsNotes = requiresNotes(job.checks.map(({ id }) => id));
    const changes = (await history.changes(SEED_TAG, commit)).filter(
      ({ file, kind }) => !isWithheld(file) && (file !== NOTES_FILE || kind !== 'added' || keepsNotes),
    );
    const subject = oneLine(title, 72) || spec.name;
    const made = await commitToProject(spec.root, host.env, {
      base,
      changes,
      source: { objects: recorder.path('history.git', 'objects'), commit },
      parent: last?.commit ?? base,
      message: `${subject}\n\nPassed the checks of ${oneLine(spec.name, 200)}.\n\n${TRAILER}: ${digest}${await placeOf(git)}\n`,
    });
    deliveries.push({ source: commit, digest, commit: made });
    // Written before the branch moves, so that a repeat finds this commit and makes no second one.
    await writeFileAtomic(record, `${JSON.stringify({ formatVersion: FORMAT_VERSION, deliveries }, null, 2)}\n`);
  }
  const delivered = deliveries.at(-1)!.commit;
  const name = `harness/run-${path.basename(recorder.directory).replaceAll('.', '-')}`;
  return { branch: await placeOnBranch(git, name, delivered, deliveries.at(-2)?.commit), commit: delivered };
}

/** The increments that the project's HEAD already has. A squashed merge keeps the trailers, indented. */
export async function deliveredDigests(spec: Spec, env: Environment = process.env): Promise<string[]> {
  if (spec.seed?.from.kind !== 'project') return [];
  const log = ['log', '--format=%B', '--fixed-strings', `--grep=${TRAILER}: `, 'HEAD', '--'];
  const git = usersGit(spec.root, env);
  // With no repository or no commit, seeding says what to do.
  const [messages, place] = await Promise.all([git(log), placeOf(git)]).catch(() => ['', '']);
  const trailers = [...messages.matchAll(new RegExp(`^[ \\t]*${TRAILER}: (\\S+)(.*)`, 'gm'))];
  return [...new Set(trailers.filter(([, , rest]) => rest!.trimEnd() === place).map(([, digest]) => digest!))];
}

/** Two projects of one repository may be given the same brief. */
async function placeOf(git: Git): Promise<string> {
  const prefix = await prefixOf(git);
  return prefix && ` in ${oneLine(prefix, 1000)}`;
}

/** Less those that git has pruned since the user deleted their branch. */
async function readDeliveries(file: string, git: Git): Promise<Delivery[]> {
  if (!existsSync(file)) return [];
  const { deliveries } = recordSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  const found = await git(['cat-file', '--batch-check'], deliveries.map(({ commit }) => `${commit}\n`).join(''));
  return deliveries.filter(({ commit }) => found.includes(`${commit} commit`));
}
