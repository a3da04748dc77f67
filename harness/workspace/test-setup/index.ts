import type { Change } from '../../spec/changes.js';
import type { Spec } from '../../spec/spec.js';
import type { History, Replacement } from '../history.js';
import { calledScripts } from './called-scripts.js';
import { isCheckConfig, isTestFile } from './file-kinds.js';
import { combinerFor } from './mixed-files.js';
import type { TextChange } from './test-text.js';

/** A change to what the verify commands rely on. */
export interface TestSetupChange extends Change, TextChange {
  role: 'test' | 'config' | 'script';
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
  const scriptsAt = async (commit: string): Promise<Set<string>> =>
    calledScripts(commandLines, { files: await history.filesOf(commit), brief, read: (file) => read(commit, file) });
  const [scripts, newScripts] = [await scriptsAt(from), await scriptsAt(to)];
  const found: TestSetupChange[] = [];
  for (const origin of new Set([from, ...origins.values()])) {
    for (const change of await history.changes(origin, to)) {
      const { file, kind } = change;
      if ((origins.get(file) ?? from) !== origin) continue;
      const combine = isTestFile(file) && file.endsWith('.rs') ? undefined : combinerFor(file);
      const isScript = (kind === 'added' ? newScripts : scripts).has(file);
      const role = isTestFile(file) && !combine ? 'test' : isCheckConfig(file) ? 'config' : isScript && 'script';
      if (!role && !combine) continue;
      const [before, after] = await Promise.all([read(origin, file), read(to, file)]);
      const whole = { ...change, before, after, revert: { file, from: origin }, apply: { file, from: to } };
      if (role || (isTestFile(file) && kind !== 'changed')) found.push({ ...whole, role: role || 'test' });
      else if (combine && kind !== 'deleted') {
        const [reverted, applied] = [combine(after, before), combine(before, after)];
        // A script that was only added changes nothing for the original checks, but the new ones may need it.
        if (reverted === after && applied === before) continue;
        found.push({
          ...whole,
          // So that only the test setup differs between the two texts.
          before: reverted,
          role: file.endsWith('.rs') ? 'test' : 'config',
          revert: reverted === after ? whole.apply : reverted.trim() ? { file, text: reverted } : whole.revert,
          apply: kind === 'changed' ? { file, text: applied } : file.endsWith('.rs') ? whole.revert : whole.apply,
        });
      }
    }
  }
  return found;
}
