import path from 'node:path';
import { idsOf, type Check } from '../../model/check.js';
import { NOTES_FILE } from '../../model/workspace-layout.js';
import type { Change } from '../../spec/changes.js';
import { digestOf } from '../../system/cache.js';
import { isLockfile } from '../../tiers/commands/footprint.js';
import { isTestFile } from '../../workspace/test-setup/file-kinds.js';
import type { Run } from '../context.js';
import { withFreshCheckout, type Subject, type WrittenFiles } from './fresh-checkout.js';
import type { StartingTree } from './starting-tree.js';

/** Whether the change holds anything but what looking around leaves behind, and what `checks` wrote on the starting tree too. */
export async function holdsWork(run: Run, subject: Subject, start: StartingTree, checks: Check[]): Promise<boolean> {
  const files = (await start.changes()).filter((change) => !isLeftByLooking(change)).map(({ file }) => file);
  if (!files.every((file) => isAmong(start.written, file))) return true;

  const differing: string[] = [];
  for (const file of files) {
    const text = await run.workspace.history.textAt(subject.commit, file);
    if (start.written.get(file) !== digestOf(text ?? '')) differing.push(file);
  }
  if (differing.length === 0) return false;
  if (differing.some((file) => isLockfile(path.basename(file)))) return true;
  // A report differs from run to run, and so is written anew here too. An edit by the agent is left alone.
  const rewritten = await withFreshCheckout(run, subject, 'by-products', async ({ check, written }) => {
    await check(idsOf(checks));
    return written();
  });
  return !differing.every((file) => isAmong(rewritten, file));
}

/** The agent's notes, a command's output that it kept, and the first lockfile, which any install would write. */
function isLeftByLooking({ file, kind }: Change): boolean {
  const isOutput = file.endsWith('.log') || isLockfile(path.basename(file));
  return file === NOTES_FILE || (kind === 'added' && isOutput && !isTestFile(file));
}

/** A name may hold a time or a hash. */
function isAmong(written: WrittenFiles, file: string): boolean {
  const patternOf = (name: string): string => name.replace(/[a-f]*\d[\da-f]*/g, '#');
  return written.has(file) || [...written.keys()].some((each) => patternOf(each) === patternOf(file));
}
