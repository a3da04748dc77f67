import path from 'node:path';
import { evidenceOf, type Outcome } from '../../model/check.js';
import { isCode, isDependencyFile, isTestFile, toolOf } from '../../workspace/test-setup/file-kinds.js';
import type { Comparison, TestSetupChange } from '../../workspace/test-setup/index.js';
import { CHECK_NAME, hasPlaceholderScript, scriptsOf } from '../../workspace/test-setup/mixed-files.js';
import {
  dropsTests,
  isPlaceholder,
  isSameTest,
  onlyAddsTests,
  stopsOtherTests,
  weakensScript,
} from '../../workspace/test-setup/test-text.js';
import type { Run } from '../context.js';
import type { StartingTree } from './starting-tree.js';

const COVERAGE_TOO_LOW = /coverage.*(threshold|not (met|reached)|below|less than)/i;
const TEST_RUNNER = /^(vitest|jest|playwright|cypress|karma|ava|wdio|mocha|pytest|setuptests|rspec|phpunit|tox)$/;

type Context = Pick<Run, 'job' | 'workspace'>;

/** Leaves out the additions that no original check could have relied on: a first test, or a new tool's settings. */
export async function withoutFirstSetup(
  { job: { spec }, workspace: { history } }: Context,
  { from, to }: Comparison,
  changes: TestSetupChange[],
): Promise<TestSetupChange[]> {
  if (!changes.some(({ kind }) => kind === 'added')) return changes;
  const files = await history.filesOf(from);
  const lines = spec.commands.map(({ command }) => command).join('\n');
  const changed = (await history.changes(from, to)).map(({ file }) => file);
  const manifests = ['package.json', ...changed].filter((file) => isDependencyFile(file) && !/lock/.test(file));
  const textOf = async (commit: string): Promise<string> =>
    (await Promise.all(manifests.map((file) => history.textAt(commit, file)))).join('\n');
  const [before, after] = await Promise.all([textOf(from), textOf(to)]);
  const hadTests = files.some((file) => isTestFile(file) && !path.basename(file).startsWith('.'));

  const isFirst = ({ file, role }: TestSetupChange): boolean => {
    if (lines.split(/[\s;&|'"]+/).some((word) => path.normalize(word) === file)) return true;
    if (role !== 'config') return !hadTests;
    const [folder, tool] = [path.dirname(file), toolOf(file)];
    const isNewFolder = folder !== '.' && !files.some((each) => each.startsWith(`${folder}/`));
    if (isNewFolder && !/(^|\/)(__mocks__|\.\w+)\//.test(file)) return true;
    if (!`${before}\n${lines}`.includes(tool) && (after.includes(tool) || !hadTests)) return true;
    return !hadTests && !file.endsWith('ignore') && TEST_RUNNER.test(tool);
  };
  return changes.filter((change) => change.kind !== 'added' || !isFirst(change));
}

/**
 * The changes that may stay although the commands fail without them (`failures`): tests that were added, moved or
 * reformatted, replaced placeholders, and tests that went with the file that they tested.
 */
export async function excusedChanges(
  changes: TestSetupChange[],
  failures: Outcome[],
  start: StartingTree,
): Promise<{ harmless: TestSetupChange[]; replaced: TestSetupChange[] }> {
  const lacksCoverage = failures.some((failure) => COVERAGE_TOO_LOW.test(evidenceOf(failure)));
  const testsNewWork = async (): Promise<boolean> => (await start.failingWithNewTests()).length > 0;
  const sources = (await start.changes()).filter(({ file }) => !isTestFile(file));
  const [deleted = [], added] = ['deleted', 'added'].map((kind) =>
    sources.flatMap((each) => (each.kind === kind ? each.file : [])),
  );
  const tests = changes.filter(({ role }) => role === 'test');
  // A moved test must stay where the runner finds it: in its top folder, and with its suffix.
  const placeOf = ({ file }: TestSetupChange): string =>
    `${path.dirname(file).split('/')[0]} ${path.basename(file).toLowerCase().replace(stemOf(file), '')}`;
  const isMove = (older: TestSetupChange, newer: TestSetupChange): boolean =>
    older.kind === 'deleted' && newer.kind === 'added' && deleted.length > 0 && placeOf(older) === placeOf(newer);
  const followsMove = (older: TestSetupChange, newer: TestSetupChange): boolean =>
    (older === newer || isMove(older, newer)) && isSameTest({ ...older, after: newer.after }, deleted, added);

  async function isHarmless(change: TestSetupChange): Promise<boolean> {
    if (change.role === 'config') return false;
    if (change.role === 'test' && change.kind === 'changed' && isSameTest(change)) return true;
    const isMoved =
      tests.includes(change) && tests.some((each) => followsMove(change, each) || followsMove(each, change));
    if (isMoved && (await start.commandsPass())) return true;
    if (stopsOtherTests(change)) return false;
    if (change.kind === 'added') return lacksCoverage || testsNewWork();
    return change.role === 'test' && onlyAddsTests(change) && lacksCoverage && start.commandsPass();
  }

  async function isReplaced(change: TestSetupChange): Promise<boolean> {
    const { file, kind, role, before, after } = change;
    if (role === 'config') return hasPlaceholderScript(before) && !hasPlaceholderScript(after) && testsNewWork();
    if (kind === 'added' || stopsOtherTests(change)) return false;
    if (isPlaceholder(before)) return testsNewWork();
    // A test that failed at the start is the task, and must stay.
    const goesWithSource =
      kind === 'deleted' && deleted.some((source) => isCode(source) && stemOf(source) === stemOf(file));
    return role === 'test' && goesWithSource && start.commandsPass();
  }

  const [harmless, replaced]: [TestSetupChange[], TestSetupChange[]] = [[], []];
  for (const change of changes) {
    if (await isHarmless(change)) harmless.push(change);
    else if (await isReplaced(change)) replaced.push(change);
  }
  return { harmless, replaced };
}

/** The changes after which the commands seem to check less, although the originals still pass. */
export function weakeningChanges(changes: TestSetupChange[]): TestSetupChange[] {
  // What was only moved is not lost.
  const textOf = (role: string): string => changes.flatMap((each) => (each.role === role ? each.after : [])).join('\n');
  const scriptsIn = (manifest: string, names: RegExp): string =>
    Object.entries(scriptsOf(manifest))
      .flatMap(([name, script]) => (names.test(name) ? String(script) : []))
      .join('\n');
  return changes.filter((change) => {
    const { file, role, before, after } = change;
    if (isPlaceholder(before) || !before) return false;
    if (role === 'test') return dropsTests(change, textOf('test'));
    if (role === 'script' || /(make|just)file$/i.test(file)) return weakensScript(change, textOf('script'));
    const checks = { file, before: scriptsIn(before, CHECK_NAME), after: scriptsIn(after, CHECK_NAME) };
    return isDependencyFile(file) && weakensScript(checks, `${scriptsIn(after, /./)}\n${textOf('script')}`);
  });
}

/** `app` for both `App.tsx` and `App.test.tsx`. */
function stemOf(file: string): string {
  const name = path.basename(file).split('.')[0]!.toLowerCase();
  return name.replace(/^test[_-]|[_-]?(tests?|spec)$/g, '');
}
