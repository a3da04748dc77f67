import type { Change } from '../../spec/changes.js';
import type { Spec } from '../../spec/spec.js';
import type { History, Replacement } from '../history.js';
import { calledScripts } from './called-scripts.js';
import { isCheckConfig, isTestFile } from './file-kinds.js';
import { combinerFor, type Combine } from './mixed-files.js';
import type { TextChange } from './test-text.js';

type Role = 'test' | 'config' | 'script';

/** A change to what the verify commands rely on. */
export interface TestSetupChange extends Change, TextChange {
  role: Role;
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
  { commands }: Pick<Spec, 'commands'>,
  { from, to, origins = new Map() }: Comparison,
): Promise<TestSetupChange[]> {
  const commandLines = commands.map(({ command }) => command);
  const read = async (commit: string, file: string): Promise<string> => (await history.textAt(commit, file)) ?? '';
  const scriptsAt = async (commit: string): Promise<Set<string>> =>
    calledScripts(commandLines, { files: await history.filesOf(commit), read: (file) => read(commit, file) });
  const [scripts, newScripts] = [await scriptsAt(from), await scriptsAt(to)];
  const found: TestSetupChange[] = [];
  for (const origin of new Set([from, ...origins.values()])) {
    for (const change of await history.changes(origin, to)) {
      const { file, kind } = change;
      if ((origins.get(file) ?? from) !== origin) continue;
      const role = roleOfWholeFile(change, (kind === 'added' ? newScripts : scripts).has(file));
      const combine = kind === 'deleted' ? undefined : combinerFor(file);
      if (!role && !combine) continue;
      const [before, after] = await Promise.all([read(origin, file), read(to, file)]);
      const whole = { ...change, before, after, revert: { file, from: origin }, apply: { file, from: to } };
      found.push(...(role ? [{ ...whole, role }] : testPartOf(whole, combine!)));
    }
  }
  return found;
}

function roleOfWholeFile({ file, kind }: Change, isCalled: boolean): Role | undefined {
  // A package.json among the tests still holds dependencies, which the new code may need.
  const isMixed = kind === 'changed' && !isRust(file) && combinerFor(file) !== undefined;
  if (isTestFile(file) && !isMixed) return 'test';
  if (isCheckConfig(file)) return 'config';
  return isCalled ? 'script' : undefined;
}

/** The change to a file that holds both a part of the product and a part of its test setup, if the second has changed. */
function testPartOf(whole: Omit<TestSetupChange, 'role'>, combine: Combine): TestSetupChange[] {
  const { file, kind, before, after } = whole;
  const withOldSetup = combine(after, before);
  const withNewSetup = combine(before, after);
  // A script that was only added changes nothing for the original checks, but the new ones may need it.
  if (withOldSetup === after && withNewSetup === before) return [];

  let revert: Replacement = { file, text: withOldSetup };
  if (withOldSetup === after) revert = whole.apply;
  else if (!withOldSetup.trim()) revert = whole.revert;
  // The tests of a new Rust module cannot go to the earlier code without that module.
  const ifAdded = isRust(file) ? whole.revert : whole.apply;
  const apply = kind === 'changed' ? { file, text: withNewSetup } : ifAdded;
  // With this `before`, only the test setup differs between the two texts.
  return [{ ...whole, before: withOldSetup, role: isRust(file) ? 'test' : 'config', revert, apply }];
}

function isRust(file: string): boolean {
  return file.endsWith('.rs');
}
