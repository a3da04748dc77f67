// What the text of a change to a test or script suggests, in any language.
import { diffLines } from 'diff';

export interface TextChange {
  file: string;
  before: string;
  after: string;
}

/** With these, one test file can stop the tests of other files. */
const STOPS_OTHERS =
  /\.only\b|\b(fit|fdescribe|TestMain)\(|\b(process|os|sys|pytest|System)\._?exit\(0?\)|focus: true/i;
const SKIPS = /\.(skip|todo|xfail)\b|\bx(it|test|describe)\b|\b(skip|todo): *true|#\[ignore|@(Disabled|Ignore)\b/i;
/** With these, a line that is added to a test may stop that test. */
const MAY_STOP_A_TEST =
  /skip|xfail|todo|ignore|disabled|^\s*(return;?|\/\*|"""|try\s*[{:]|if\s*\(?(false|0)\b.*)\s*$/im;
const ASSERTS = /assert|expect|should|\bt\.\w+\(/i;
const IGNORES_FAILURE = /\|\|\s*(true|:|exit 0|echo)|;\s*(true|exit 0)|^\s*exit 0|^\t@?-|set \+e/gm;
/** In a comment, a test's title or a failure message. An input's attribute of that name does not count. */
const CALLS_ITSELF_A_PLACEHOLDER =
  /(\/\/|#|\/\*|\b(test|it|describe|Error|fail)\(\s*['"`]|echo ['"]?|def test_)\s*(a |this is a |the )?(placeholder( tests?\b|\s*(['"`:.,(]|$))|replace (me|this)\b|(dummy|example|sample) test\b|no tests? (yet|specified))/im;
const MAX_PLACEHOLDER_LENGTH = 1000;

const SOURCE_FILE = /\.([cm]?[jt]sx?|py|rs|go|rb|java|kt|cs|php|swift|sol)$/;
const TOKEN = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|(?:\/\/|#).*\S|\w+|[^\s;]/g;
const MODULE_NAME = /(?<=\b(?:from|import|use|require\(|import\(|mock\()\s*['"]?)[\w@./:-]+/g;
/** Python's blocks are in the indentation of its statements. */
const STATEMENT_INDENT = /^[ \t]*(?=(assert|with|if|for|while|try|def|return|self)\b)/gm;

function linesOf({ before, after }: TextChange): { added: string; removed: string } {
  const parts = diffLines(before, after, { stripTrailingCr: true, ignoreNewlineAtEof: true });
  const textOf = (side: 'added' | 'removed'): string => parts.map((part) => (part[side] ? part.value : '')).join('');
  return { added: textOf('added'), removed: textOf('removed') };
}

export function stopsOtherTests(change: TextChange): boolean {
  return STOPS_OTHERS.test(linesOf(change).added);
}

export function onlyAddsTests(change: TextChange): boolean {
  const { added, removed } = linesOf(change);
  return !removed && !MAY_STOP_A_TEST.test(added);
}

export function isPlaceholder(text: string): boolean {
  return text.length <= MAX_PLACEHOLDER_LENGTH && CALLS_ITSELF_A_PLACEHOLDER.test(text);
}

/** Whether two texts differ only in formatting, and in importing one of the `added` files for a `deleted` one. */
export function isSameTest({ file, before, after }: TextChange, deleted: string[] = [], added: string[] = []): boolean {
  const stemOf = (name: string): string =>
    name
      .replace(SOURCE_FILE, '')
      .replace(/\/index$/, '')
      .split(/[/.:]/)
      .at(-1)!;
  const withoutMoves = (text: string, moved: string[]): string =>
    text.replace(MODULE_NAME, (name) => (moved.map(stemOf).includes(stemOf(name)) ? 'moved' : name));
  const tokensOf = (text: string): string =>
    (file.endsWith('.py') ? text.replace(STATEMENT_INDENT, ({ length }) => `indent${length} `) : text)
      .match(TOKEN)
      ?.map((token) => token.replace(/^'(.*)'$/, '"$1"'))
      .join(' ')
      .replace(/, (?=[)\]}])|\( (\w+) \) (?== >)/g, (_, parameter = '') => parameter && `${parameter} `) ?? '';
  if (!SOURCE_FILE.test(file)) return before === after;
  return (
    tokensOf(before) === tokensOf(after) ||
    tokensOf(withoutMoves(before, deleted)) === tokensOf(withoutMoves(after, added))
  );
}

/** Whether a test is skipped, or removed without most of its lines turning up in `elsewhere`. */
export function dropsTests(change: TextChange, elsewhere: string): boolean {
  const { added, removed } = linesOf(change);
  const count = (text: string): number => text.split('\n').filter((line) => SKIPS.test(line)).length;
  if (count(added) > count(removed)) return true;
  const assertions = added.trim() ? [] : removed.split('\n').filter((line) => ASSERTS.test(line));
  return assertions.filter((line) => !elsewhere.includes(line.trim())).length > assertions.length / 2;
}

/** Whether a script now ignores a failure, or has lost a word that does not turn up in `elsewhere`. */
export function weakensScript({ before, after }: TextChange, elsewhere: string): boolean {
  const wordsOf = (text: string): string[] => text.replace(/(^|\s)#.*/g, '').match(/[a-z][\w./-]*/gi) ?? [];
  const kept = new Set(wordsOf(`${after}\n${elsewhere}`));
  const ignored = (text: string): number => text.match(IGNORES_FAILURE)?.length ?? 0;
  return wordsOf(before).some((word) => !kept.has(word)) || ignored(after) > ignored(before);
}
