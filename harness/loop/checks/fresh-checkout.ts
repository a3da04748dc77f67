import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { outcomeOf, type Outcome } from '../../model/check.js';
import type { Changes } from '../../spec/changes.js';
import { cleanRoomSetup } from '../../spec/spec.js';
import { infrastructure } from '../../system/abort.js';
import { slug } from '../../system/text.js';
import { runTiers } from '../../tiers/index.js';
import type { TierContext } from '../../tiers/tier.js';
import { SEED_TAG } from '../../workspace/history.js';
import { runPreflight } from '../../workspace/seed.js';
import type { CheckContext } from '../context.js';
import { servicesStartOnSeed } from './seed-services.js';

/** The id under which a checkout's failed set-up is reported. */
export const SETUP_ID = 'preflight';

export interface Subject {
  commit: string;
  changes: Changes | undefined;
  logs: string;
}

type Context = Pick<CheckContext, 'job' | 'recorder' | 'workspace' | 'resources'>;
type Selection = Partial<Pick<TierContext, 'spec' | 'tiers' | 'judge' | 'chain'>>;

interface Checkout {
  /** Runs the seed's set-up, if it has not run yet, and then the tiers. */
  check: (selection: Selection) => Promise<Outcome[]>;
  /** Runs Tier 0 alone, with no set-up. */
  checkFiles: () => Promise<Outcome[]>;
}

/** Checks out a commit alone, away from ignored files and the packages of parent folders. */
export async function withFreshCheckout<Result>(
  context: Context,
  subject: Subject,
  purpose: string,
  use: (checkout: Checkout) => Promise<Result>,
): Promise<Result> {
  await context.resources.warm.server.stop();
  const onStep = (step?: string): void =>
    context.recorder.phase('clean room', purpose === 'clean room' ? step : [purpose, step].filter(Boolean).join(', '));
  onStep();
  const logs = path.join(subject.logs, slug(purpose));
  return context.workspace.whileAside(() =>
    context.resources.checkouts.use(context.workspace.history, subject.commit, async (folder) =>
      use(await prepare(context, { ...subject, logs }, folder, onStep)),
    ),
  );
}

async function prepare(
  context: Context,
  { commit, changes, logs }: Subject,
  folder: string,
  onStep: TierContext['onStep'],
): Promise<Checkout> {
  const { job, workspace, resources } = context;
  const scratch = path.dirname(folder);
  requireNoPackagesAbove(scratch);
  await writeFile(path.join(scratch, 'package.json'), '{ "private": true }\n');
  const { history } = workspace;
  const [files, sinceSeed] = await Promise.all([history.filesOf(commit), history.changes(SEED_TAG, commit)]);
  workspace.copyCarriedInto(folder);
  // A validation's first commit is the very work that it checks.
  const touched = context.recorder.state.seeded && new Set(sinceSeed.map(({ file }) => file));
  const hasSetup = cleanRoomSetup(job.spec).length > 0;
  const host = resources.hostFor(folder);

  const runSelected = async (selection: Selection): Promise<Outcome[]> => {
    // The set-up may have removed some.
    const present = hasSetup ? files.filter((file) => existsSync(path.join(folder, file))) : files;
    const tree = workspace.treeOf(folder, present, touched);
    const shared = { ...host, spec: job.spec, tree, logs, changes, cache: undefined, warm: resources.warm, onStep };
    return (await runTiers({ ...shared, ...selection, servicesStartOnSeed: () => servicesStartOnSeed(context) }))
      .outcomes;
  };
  const setUp = async (): Promise<Outcome | undefined> => {
    await history.copyGitInto(folder, commit);
    const log = path.join(logs, 'preflight.log');
    const defect = await runPreflight(cleanRoomSetup(job.spec), folder, { ...host, log });
    return defect && outcomeOf(SETUP_ID, defect, 0);
  };
  let setup: Promise<Outcome | undefined> | undefined;
  return {
    checkFiles: () => runSelected({ tiers: ['static'] }),
    check: async (selection) => {
      const failure = await (setup ??= setUp());
      return failure ? [failure] : runSelected(selection);
    },
  };
}

/** The spec's commands on a fresh checkout, without its own Vitest files. */
export function runCommandsOn(context: Context, subject: Subject, purpose: string): Promise<Outcome[]> {
  const spec = { ...context.job.spec, userTests: { vitest: [], playwright: [] } };
  return withFreshCheckout(context, subject, purpose, ({ check }) => check({ spec, tiers: ['commands'] }));
}

function requireNoPackagesAbove(folder: string): void {
  const parent = path.dirname(folder);
  if (parent === folder) return;
  const packages = path.join(parent, 'node_modules');
  if (!existsSync(packages)) return requireNoPackagesAbove(parent);
  throw infrastructure(
    `The clean room would not be clean: Node would find packages in ${packages}.`,
    'Set TMPDIR to a folder with no node_modules above it.',
  );
}
