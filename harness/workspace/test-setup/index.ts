import type { Change } from '../../spec/changes.js';
import type { Spec } from '../../spec/spec.js';
import type { History, Replacement } from '../history.js';
import { calledScripts } from './called-scripts.js';
import { isCheckConfig, isTestFile } from './file-kinds.js';
import { combinerFor } from './mixed-files.js';

/** A change to what the verify commands rely on. */
export interface TestSetupChange extends Change {
  role: 'test' | 'config' | 'script';
  /** The commit or tree that has the file's earlier version. */
  origin: string;
  /** Puts the earlier setup into the new code. */
  revert: Replacement;
  /** Puts the new setup into the earlier code. */
  apply: Replacement;
}

export interface Comparison {
  from: string;
  to: string;
  /** Files whose earlier version is in another commit than `from`. */
  origins?: Map<string, string>;
}

/** The tests, snapshots, check configuration and called scripts that differ between two commits. */
export async function testSetupChanges(
  history: History,
  { commands, prd }: Pick<Spec, 'commands' | 'prd'>,
  { from, to, origins = new Map() }: Comparison,
): Promise<TestSetupChange[]> {
  const commandLines = commands.map(({ command }) => command);
  const brief = prd.map(({ text }) => text).join('\n');
  const read = async (commit: string, file: string): Promise<string> => (await history.textAt(commit, file)) ?? '';
  const files = await history.filesOf(from);
  const scripts = await calledScripts(commandLines, { files, brief, read: (file) => read(from, file) });
  const found: TestSetupChange[] = [];
  for (const origin of new Set([from, ...origins.values()])) {
    for (const change of await history.changes(origin, to)) {
      const { file, kind } = change;
      if ((origins.get(file) ?? from) !== origin) continue;
      const whole = { ...change, origin, revert: { file, from: origin }, apply: { file, from: to } };
      const combine = isTestFile(file) && file.endsWith('.rs') ? undefined : combinerFor(file);
      const role =
        isTestFile(file) && !combine ? 'test' : isCheckConfig(file) ? 'config' : scripts.has(file) && 'script';
      if (role || (combine && isTestFile(file) && kind !== 'changed')) found.push({ ...whole, role: role || 'test' });
      else if (combine && kind !== 'deleted') {
        const [before, after] = await Promise.all([read(origin, file), read(to, file)]);
        const [reverted, applied] = [combine(after, before), combine(before, after)];
        // A script that was only added changes nothing for the original checks, but the new ones may need it.
        if (reverted === after && applied === before) continue;
        found.push({
          ...whole,
          role: file.endsWith('.rs') ? 'test' : 'config',
          revert: reverted === after ? whole.apply : reverted.trim() ? { file, text: reverted } : whole.revert,
          apply: kind === 'changed' ? { file, text: applied } : file.endsWith('.rs') ? whole.revert : whole.apply,
        });
      }
    }
  }
  return found;
}
