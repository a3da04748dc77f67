import { existsSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { latestOutcomes } from '../store/state.js';
import { holds } from '../model/check.js';
import { frontmatterOf } from '../spec/parse/frontmatter.js';
import { SKILL_ID } from '../spec/lint/skill-faults.js';
import { NOTES_FILE, requiresNotes } from '../model/workspace-layout.js';
import { Abort } from '../system/abort.js';
import { isInside, remove } from '../system/scratch.js';
import { checkOut, indexedFiles } from '../workspace/checkout.js';
import { publishFolder } from '../workspace/promote.js';
import type { StoredRun } from '../store/find-run.js';

export interface Promotion {
  destination: string;
  files: string[];
  warning?: string;
}

/** Delivers the commit that passed, whatever the workspace holds by now. */
export async function promote(run: StoredRun, place: string, replace: boolean): Promise<Promotion> {
  const commit = passedCommit(run);
  const destination = withRealParents(path.resolve(place));
  requireExpendable(destination, run);
  const ids = latestOutcomes(run.state).map(({ id }) => id);
  let files: string[] = [];
  await publishFolder(destination, replace, process.env, async (folder, scratch) => {
    const exported = await indexedFiles(
      await checkOut(run.history.gitDir, commit, folder, path.join(scratch, 'index')),
    );
    files = exported.files.filter((file) => file !== NOTES_FILE || requiresNotes(ids));
    if (files.length < exported.files.length) await remove(path.join(folder, NOTES_FILE));
  });
  const isSkill = ids.includes(SKILL_ID) && files.includes('SKILL.md');
  return { destination, files, warning: isSkill ? misnamedSkill(destination) : undefined };
}

function passedCommit({ directory, state }: StoredRun): string {
  const refusal = (cause: string, remedy: string): Abort =>
    new Abort('bad-spec', `The run ${path.basename(directory)} ${cause}, so nothing was promoted.\n${remedy}`);
  if (state.started.mode === 'validate') throw refusal('only validated a folder', 'Name a run that built something.');
  const ending = state.finished?.ending.kind;
  if (ending !== 'passed' || !latestOutcomes(state).every(holds)) {
    const cause = ending && ending !== 'passed' ? `ended as "${ending}"` : 'has not finished';
    throw refusal(cause, 'Only a run that has passed is delivered.');
  }
  const commit = state.head;
  if (!commit) throw refusal('built nothing', 'Name the run that did the work.');
  return commit;
}

function withRealParents(target: string): string {
  const parent = path.dirname(target);
  return path.join(existsSync(parent) ? realpathSync(parent) : withRealParents(parent), path.basename(target));
}

/** Not even `--force` deletes these. */
function requireExpendable(destination: string, { directory }: StoredRun): void {
  const reason = [
    (isInside(destination, directory) || isInside(directory, destination)) && "overlaps the run's own folder",
    isInside(destination, process.cwd()) && 'holds the current folder',
    existsSync(path.join(destination, '.git')) && 'is a git repository',
  ].find(Boolean);
  if (reason) throw new Abort('bad-spec', `${destination} ${reason}, and is never replaced.\nName another folder.`);
}

function misnamedSkill(folder: string): string | undefined {
  const name = frontmatterOf(readFileSync(path.join(folder, 'SKILL.md'), 'utf8')).fields?.name;
  return name === path.basename(folder)
    ? undefined
    : `A skill's folder must have its name: rename it to "${String(name)}".`;
}
