import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { FREE, outcomeOf, type Cost, type Outcome } from '../../model/check.js';
import type { RouteResult } from '../../model/results.js';
import type { Changes } from '../../spec/changes.js';
import { cleanRoomSetup } from '../../spec/spec.js';
import { infrastructure } from '../../system/abort.js';
import { digestOf } from '../../system/cache.js';
import { foldersAbove } from '../../system/disk.js';
import { widened } from '../../system/sandbox.js';
import { withScratch } from '../../system/scratch.js';
import { slug } from '../../system/text.js';
import { runChecks } from '../../tiers/index.js';
import type { Site } from '../../tiers/tier.js';
import { SEED_TAG, type Replacement } from '../../workspace/history.js';
import { changedInCheckout } from '../../workspace/scratch-checkouts.js';
import { runPreflight } from '../../workspace/seed.js';
import type { CheckContext } from '../context.js';
import { afterCommands } from './free-checks.js';
import { siteOf } from './workspace-checks.js';

/** The id under which a checkout's failed set-up is reported. */
export const SETUP_ID = 'preflight';

export interface Subject {
  commit: string;
  changes: Changes | undefined;
  logs: string;
}

/** A digest of each file's text, by its name. */
export type WrittenFiles = Map<string, string>;

export interface Checkout {
  folder: string;
  /** Runs these checks and what they need. If the seed's set-up failed, that is the only outcome. */
  check: (ids: string[], allowed?: Cost[], changed?: Partial<Site>) => Promise<Outcome[]>;
  /** The routes that its checks have visited. */
  routes: RouteResult[];
  /** What the set-up and the checks have changed, of the files that would ship. */
  written: () => Promise<WrittenFiles>;
}

/** Checks out a commit alone, away from ignored files and the packages of parent folders. */
export async function withFreshCheckout<Result>(
  context: CheckContext,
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

/** Runs free checks on a commit with some of its files replaced. */
export async function checkVariant(
  context: CheckContext,
  subject: Subject,
  variant: { purpose: string; replacements: Replacement[] },
  ids: string[],
  changed?: Partial<Site>,
): Promise<Outcome[]> {
  const commit = await context.workspace.history.variantOf(subject.commit, variant.replacements);
  return withFreshCheckout(context, { ...subject, commit }, variant.purpose, ({ check }) => check(ids, FREE, changed));
}

async function prepare(
  context: CheckContext,
  { commit, changes, logs }: Subject,
  folder: string,
  onStep: Site['onStep'],
): Promise<Checkout> {
  const { job, workspace, resources } = context;
  const { history } = workspace;
  const scratch = path.dirname(folder);
  requireNoPackagesAbove(scratch);
  await writeFile(path.join(scratch, 'package.json'), '{ "private": true }\n');
  const [files, sinceSeed] = await Promise.all([history.filesOf(commit), history.changes(SEED_TAG, commit)]);
  workspace.copyCarriedInto(folder);
  await history.copyGitInto(folder, commit);
  const setup = cleanRoomSetup(job.spec);
  const log = path.join(logs, 'preflight.log');
  const setupDefect = await runPreflight(setup, folder, { ...resources.hostFor(folder), log });
  // The set-up may have removed some.
  const present = setup.length > 0 ? files.filter((file) => existsSync(path.join(folder, file))) : files;
  // A validation's first commit is the very work that it checks.
  const touched = context.recorder.state.seeded && new Set(sinceSeed.map(({ file }) => file));

  const earlier: Outcome[] = [];
  const routes: RouteResult[] = [];
  return {
    folder,
    routes,
    async check(ids, allowed = FREE, changed = {}): Promise<Outcome[]> {
      if (setupDefect) return [outcomeOf(SETUP_ID, setupDefect, 0)];
      const site = siteOf(context, workspace.treeOf(folder, present, touched), changes, logs);
      const checks = afterCommands(changed.checks ?? job.checks, earlier);
      const sandbox = changed.coverage ? widened(site.sandbox, { writable: [changed.coverage] }) : site.sandbox;
      const fresh = { ...site, sandbox, cache: undefined, keepsPictures: false, onStep, ...changed, checks };
      const { outcomes, playwrightGate } = await runChecks(fresh, ids, allowed);
      routes.push(...(playwrightGate?.routes ?? []));
      // Each call has new services, which it may be a command that fills.
      if (!job.spec.services) earlier.push(...outcomes);
      return outcomes;
    },
    async written(): Promise<WrittenFiles> {
      const changed = await changedInCheckout(history, folder);
      return new Map(changed.map((file) => [file, digestOf(textIn(path.join(folder, file)))]));
    },
  };
}

function textIn(file: string): string {
  return lstatSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'utf8') : '';
}

/** Aborts if no checkout could be made, or none would be clean. */
export function requireCleanRoom(): Promise<void> {
  return withScratch('clean-room', (scratch) => Promise.resolve(requireNoPackagesAbove(scratch)));
}

function requireNoPackagesAbove(folder: string): void {
  const packages = foldersAbove(folder)
    .map((each) => path.join(each, 'node_modules'))
    .find(existsSync);
  if (!packages) return;
  throw infrastructure(
    `The clean room would not be clean: Node would find packages in ${packages}.`,
    'Set TMPDIR to a folder with no node_modules above it.',
  );
}
