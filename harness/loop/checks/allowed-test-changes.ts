import path from 'node:path';
import { diffLines } from 'diff';
import { evidenceOf, type Outcome } from '../../model/check.js';
import { isDependencyFile, isTestFile, toolOf } from '../../workspace/test-setup/file-kinds.js';
import type { Comparison, TestSetupChange } from '../../workspace/test-setup/index.js';
import { hasPlaceholderScript } from '../../workspace/test-setup/mixed-files.js';
import type { Run } from '../context.js';
import type { StartingTree } from './starting-tree.js';

/** With these, one test file can stop the tests of other files. */
const STOPS_OTHERS =
  /\.only\b|\b(fit|fdescribe|TestMain)\(|\b(process|os|sys|pytest|System)\._?exit\(0?\)|focus: true/i;
/** With these, a line that is added to a test can stop that test. */
const STOPS_A_TEST = /skip|xfail|todo|ignore|disabled|^\s*(return;?|\/\*|"""|try\s*[{:]|if\s*\(?(false|0)\b.*)\s*$/im;
const COVERAGE_TOO_LOW = /coverage.*(threshold|not (met|reached)|below|less than)/i;
/** As a comment, a test's title or a failure message says it, and not as the attribute of an input does. */
const CALLS_ITSELF_A_PLACEHOLDER =
  /(\/\/|#|['"`])\s*(a |this is a |the )?(placeholder( tests?\b|\s*(['"`:.,]|$))|replace (me|this)\b|(dummy|example|sample) test\b|no tests? (yet|specified))/im;
const MAX_PLACEHOLDER_LENGTH = 1000;

/** Leaves out the additions that no original check could have relied on: a first test, or a new tool's settings. */
export async function withoutFirstSetup(
  { history, spec }: Run,
  { from, to }: Comparison,
  changes: TestSetupChange[],
): Promise<TestSetupChange[]> {
  if (!changes.some(({ kind }) => kind === 'added')) return changes;
  const files = await history.filesOf(from);
  const lines = spec.commands.map(({ command }) => command).join('\n');
  const manifests = (await history.changes(from, to)).filter(
    ({ file }) => isDependencyFile(file) && !/lock/.test(file),
  );
  const textOf = async (commit: string): Promise<string> =>
    (await Promise.all(manifests.map(({ file }) => history.textAt(commit, file)))).join('\n');
  const [before, after] = await Promise.all([textOf(from), textOf(to)]);
  const hadTests = files.some((file) => isTestFile(file) && !path.basename(file).startsWith('.'));

  const isFirst = ({ file, role }: TestSetupChange): boolean => {
    if (lines.split(/[\s;&|'"]+/).some((word) => path.normalize(word) === file)) return true;
    if (role === 'test') return !hadTests;
    const folder = path.dirname(file);
    const isNewFolder = folder !== '.' && !files.some((each) => each.startsWith(`${folder}/`));
    const isNewTool = after.includes(toolOf(file)) && !`${before}\n${lines}`.includes(toolOf(file));
    return (
      isNewTool || (isNewFolder && !/(^|\/)(__mocks__|\.\w+)\//.test(file)) || (!hadTests && !file.endsWith('ignore'))
    );
  };
  return changes.filter((change) => change.kind !== 'added' || !isFirst(change));
}

interface Failed {
  changes: TestSetupChange[];
  commit: string;
  /** Of the commands, with all of `changes` reverted. */
  failures: Outcome[];
  start: StartingTree;
}

/** The changes that may stay although the commands fail without them: added tests, and replaced placeholders. */
export async function excusedChanges(
  run: Run,
  { changes, commit, failures, start }: Failed,
): Promise<TestSetupChange[]> {
  const { history, spec } = run;
  const lacksCoverage = failures.some((failure) => COVERAGE_TOO_LOW.test(evidenceOf(failure)));
  const testsNewWork = async (): Promise<boolean> => (await start.failingWithNewTests()).length > 0;
  let passedAtStart: Promise<boolean> | undefined;
  const wasGreen = (): Promise<boolean> => (passedAtStart ??= start.commandsPass());
  const isStarter = spec.seed?.from.kind !== 'project' && spec.allowTestChanges !== false;
  const deleted = (await start.changes()).filter(({ file, kind }) => kind === 'deleted' && !isTestFile(file));

  async function isExcused({ file, kind, role, origin }: TestSetupChange): Promise<boolean> {
    const [before = '', after = ''] = await Promise.all([history.textAt(origin, file), history.textAt(commit, file)]);
    if (role === 'config') return hasPlaceholderScript(before) && !hasPlaceholderScript(after) && testsNewWork();
    const parts = diffLines(before, after, { stripTrailingCr: true, ignoreNewlineAtEof: true });
    const added = parts.flatMap((part) => (part.added ? part.value : [])).join('');
    if (STOPS_OTHERS.test(added)) return false;
    if (kind === 'added') return lacksCoverage || testsNewWork();
    const isExtended = role === 'test' && !parts.some(({ removed }) => removed) && !STOPS_A_TEST.test(added);
    if (isExtended && lacksCoverage && (await wasGreen())) return true;
    if (before.length <= MAX_PLACEHOLDER_LENGTH && CALLS_ITSELF_A_PLACEHOLDER.test(before)) return testsNewWork();
    // A starter's tests that pass describe the starter. Those that fail are the task, and must stay.
    if (!isStarter || role !== 'test' || !(await wasGreen())) return false;
    return deleted.some((source) => stemOf(source.file) === stemOf(file)) || testsNewWork();
  }

  const excused: TestSetupChange[] = [];
  for (const change of changes) if (await isExcused(change)) excused.push(change);
  return excused;
}

/** `app` for both `App.tsx` and `App.test.tsx`. */
function stemOf(file: string): string {
  const name = path.basename(file).split('.')[0]!.toLowerCase();
  return name.replace(/^test[_-]|[_-]?(tests?|spec)$/g, '');
}
