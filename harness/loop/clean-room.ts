import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Changes } from '../spec/changes.js';
import {
  CLEAN_ROOM_ID,
  evidenceOf,
  failed,
  holds,
  notRun,
  outcomeOf,
  type Defect,
  type Outcome,
} from '../spec/check.js';
import { cleanRoomSetup } from '../spec/spec.js';
import { infrastructure } from '../system/abort.js';
import { withScratch } from '../system/scratch.js';
import { firstLines, indent } from '../system/text.js';
import { runTiers } from '../tiers/index.js';
import type { Tree } from '../tiers/tree.js';
import { runPreflight } from '../workspace/seed.js';
import { bringCarried } from './carried.js';
import { forAgent } from './conceal.js';
import { putWorkspaceBack, setWorkspaceAside } from './run-directory.js';
import type { Run } from './run.js';

interface Subject {
  commit: string;
  changes: Changes | undefined;
  logs: string;
}

/** Runs every tier again on the commit alone, away from ignored files and the packages of parent folders. */
export async function confirmInCleanRoom(run: Run, subject: Subject, workspace: Tree): Promise<Outcome> {
  const startedAt = performance.now();
  run.journal.phase('clean room');
  const files = await run.history.filesOf(subject.commit);
  const logs = path.join(subject.logs, 'clean-room');
  // With the workspace out of the way, no link or absolute path in the commit can reach its ignored files.
  if (!run.job.validate) setWorkspaceAside(run.directory);
  const outcomes = await withScratch('clean-room', (scratch) =>
    checkExport(run, { ...subject, logs }, files, scratch),
  ).finally(() => putWorkspaceBack(run.directory));

  const failures = outcomes.filter(failed);
  const unproven = outcomes.find((outcome) => !holds(outcome));
  if (unproven && failures.length === 0)
    return notRun(CLEAN_ROOM_ID, `${unproven.id} gave no result in the clean room`);
  if (!unproven) return outcomeOf(CLEAN_ROOM_ID, undefined, performance.now() - startedAt);
  const ignored = leftOut(workspace, files);
  const detailsForAgent = defectOf(forAgent(failures, run.job.checks), ignored).details;
  const defect = { ...defectOf(failures, ignored), detailsForAgent };
  return outcomeOf(CLEAN_ROOM_ID, defect, performance.now() - startedAt);
}

async function checkExport(
  run: Run,
  { commit, changes, logs }: Subject,
  files: string[],
  scratch: string,
): Promise<Outcome[]> {
  requireNoPackagesAbove(scratch);
  const folder = path.join(scratch, 'workspace');
  await mkdir(folder);
  await writeFile(path.join(scratch, 'package.json'), '{ "private": true }\n');
  await run.history.export(commit, folder);
  bringCarried(run, folder);
  await run.history.lendTo(folder);

  const host = run.hostFor(folder);
  const defect = await runPreflight(cleanRoomSetup(run.spec), folder, {
    ...host,
    log: path.join(logs, 'preflight.log'),
  });
  if (defect) return [outcomeOf('preflight', defect, 0)];
  const { outcomes } = await runTiers({
    ...host,
    spec: run.spec,
    tree: run.treeOf(
      folder,
      files.filter((file) => existsSync(path.join(folder, file))),
    ),
    logs,
    changes,
    cache: undefined,
    warm: run.warm,
    chain: run.chain,
    onStep: (step) => run.journal.phase('clean room', step),
  });
  return outcomes;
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

/** The topmost files and folders of the workspace of which the commit has nothing. */
function leftOut(workspace: Tree, committed: string[]): string[] {
  const kept = new Set(['.', ...committed]);
  for (const file of kept) kept.add(path.dirname(file));
  return workspace.entries.filter((entry) => !kept.has(entry) && kept.has(path.dirname(entry)) && entry !== '.git');
}

function defectOf(failures: Outcome[], ignored: string[]): Defect {
  const details = [
    'The usual causes are a source file that git ignores, a package that is used but not declared, an absolute path, and a file that holds a key and so was not committed.',
    ...(ignored.length > 0 ? [`In the workspace but not in the commit:\n${indent(firstLines(ignored, 20), 2)}`] : []),
    ...failures.map((failure) => `${failure.id}\n${indent(evidenceOf(failure), 2)}`),
  ];
  return {
    message: 'The checks pass in the workspace, but not on a fresh checkout of its commit.',
    details: details.join('\n\n'),
  };
}
