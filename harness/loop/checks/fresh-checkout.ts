import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Changes } from '../../spec/changes.js';
import { outcomeOf, type Outcome } from '../../model/check.js';
import { cleanRoomSetup } from '../../spec/spec.js';
import { infrastructure } from '../../system/abort.js';
import { withScratch } from '../../system/scratch.js';
import { slug } from '../../system/text.js';
import { runTiers } from '../../tiers/index.js';
import type { TierContext } from '../../tiers/tier.js';
import { runPreflight } from '../../workspace/seed.js';
import { bringCarried } from '../files/carry-files.js';
import { putWorkspaceBack, setWorkspaceAside } from '../../job/run-directory.js';
import type { Run } from '../context.js';

/** The id under which a checkout's failed set-up is reported. */
export const SETUP_ID = 'preflight';

export interface Subject {
  commit: string;
  changes: Changes | undefined;
  logs: string;
}

type Selection = Partial<Pick<TierContext, 'spec' | 'tiers' | 'judge' | 'chain'>>;

interface Checkout {
  /** Runs the seed's set-up, if it has not run yet, and then the tiers. */
  check: (selection: Selection) => Promise<Outcome[]>;
  /** Runs Tier 0 alone, with no set-up. */
  checkFiles: () => Promise<Outcome[]>;
}

/** Checks out a commit alone, away from ignored files and the packages of parent folders. */
export async function withFreshCheckout<Result>(
  run: Run,
  subject: Subject,
  purpose: string,
  use: (checkout: Checkout) => Promise<Result>,
): Promise<Result> {
  await run.warm.stopServer();
  const onStep = (step?: string): void =>
    run.journal.phase('clean room', purpose === 'clean room' ? step : [purpose, step].filter(Boolean).join(', '));
  onStep();
  // With the workspace out of the way, no link or absolute path in the commit can reach its ignored files.
  if (!run.job.validate) setWorkspaceAside(run.directory);
  const logs = path.join(subject.logs, slug(purpose));
  return withScratch('clean-room', async (scratch) =>
    use(await checkOut(run, { ...subject, logs }, scratch, onStep)),
  ).finally(() => putWorkspaceBack(run.directory));
}

async function checkOut(
  run: Run,
  { commit, changes, logs }: Subject,
  scratch: string,
  onStep: TierContext['onStep'],
): Promise<Checkout> {
  requireNoPackagesAbove(scratch);
  const folder = path.join(scratch, 'workspace');
  await mkdir(folder);
  await writeFile(path.join(scratch, 'package.json'), '{ "private": true }\n');
  await run.history.export(commit, folder);
  bringCarried(run, folder);
  const files = await run.history.filesOf(commit);
  const host = run.hostFor(folder);

  const runSelected = async (selection: Selection): Promise<Outcome[]> => {
    const present = files.filter((file) => existsSync(path.join(folder, file)));
    const tree = run.treeOf(folder, present);
    const context = { ...host, spec: run.spec, tree, logs, changes, cache: undefined, warm: run.warm, onStep };
    return (await runTiers({ ...context, ...selection })).outcomes;
  };
  const setUp = async (): Promise<Outcome | undefined> => {
    await run.history.lendTo(folder, commit);
    const log = path.join(logs, 'preflight.log');
    const defect = await runPreflight(cleanRoomSetup(run.spec), folder, { ...host, log });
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
export function runCommandsOn(run: Run, subject: Subject, purpose: string): Promise<Outcome[]> {
  const spec = { ...run.spec, userTests: { vitest: [], playwright: [] } };
  return withFreshCheckout(run, subject, purpose, ({ check }) => check({ spec, tiers: ['commands'] }));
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
