import { closeSync, lstatSync, openSync, readSync } from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';
import { pathMatcher } from '../../spec/parse/path-pattern.js';
import { badSpec } from '../../spec/parse/problems.js';
import type { SecretScan } from '../../spec/schemas/static.js';
import { stampOf } from '../../system/disk.js';
import type { Redactor } from '../../system/redactor.js';
import type { Tree } from '../tree.js';
import { lineAt } from './static-check.js';

const PATTERN_LIMIT_MS = 2000;
const BATCH_LIMIT_MS = 250;
/** Within one tick of a disk's clock, a file can change and keep its stamp. */
const COARSEST_CLOCK_MS = 2000;
const WINDOW_BYTES = 1024 * 1024;
/** Windows overlap, so a match of up to this length is never cut in two. */
const OVERLAP_BYTES = 16 * 1024;
const MAX_HITS_PER_WINDOW = 50;

type Rule = SecretScan['patterns'][number];

export interface Hit {
  rule: Rule;
  file: string;
  line: number;
  text: string;
}

interface Window {
  text: string;
  firstLine: number;
}

interface Search extends Window {
  rule: Rule;
  pattern: RegExp;
  file: string;
}

const buffer = Buffer.allocUnsafe(WINDOW_BYTES);
const scans = new WeakMap<Tree, Hit[]>();
/** For each set of rules, the stamps of the files in which its last scan found nothing. */
const cleanFiles = new WeakMap<Rule[], Map<string, string>>();

/** Every match in the files that ship. An attempt is scanned several times, so an unchanged file is read only once. */
export function scanOnce(tree: Tree, rules: Rule[], files = tree.shipped): Hit[] {
  if (rules.length === 0) return [];
  const known = scans.get(tree);
  if (known) return known;
  const settledAt = Date.now() - COARSEST_CLOCK_MS;
  const stamps = new Map<string, string>();
  const unread = files.filter((file) => {
    const stats = lstatSync(path.join(tree.folder, file));
    const stamp = `${tree.folder} ${stampOf(stats)}`;
    if (stats.ctimeMs < settledAt) stamps.set(file, stamp);
    return stats.isFile() && cleanFiles.get(rules)?.get(file) !== stamp;
  });
  const hits = scan(tree.folder, unread, rules);
  for (const { file } of hits) stamps.delete(file);
  cleanFiles.set(rules, stamps);
  scans.set(tree, hits);
  return hits;
}

function scan(folder: string, files: string[], rules: Rule[]): Hit[] {
  const compiled = rules.map((rule) => ({
    rule,
    pattern: new RegExp(rule.pattern, 'gm'),
    allows: pathMatcher(rule.allowIn),
  }));
  const hits: Hit[][] = [];
  const batch: Search[] = [];
  let length = 0;
  for (const file of files) {
    for (const { text, firstLine } of windowsOf(path.join(folder, file))) {
      for (const { rule, pattern, allows } of compiled)
        if (!allows(file)) batch.push({ text, firstLine, rule, pattern, file });
      if ((length += text.length) < WINDOW_BYTES) continue;
      hits.push(searchAll(batch.splice(0)));
      length = 0;
    }
  }
  return [...hits, searchAll(batch)].flat();
}

/** Setting a time limit costs more than searching a small file, so one is shared until it is passed. */
function searchAll(batch: Search[]): Hit[] {
  const search = ({ rule, pattern, file, text, firstLine }: Search): Hit[] =>
    firstMatches(text, pattern).map((match) => ({
      rule,
      file,
      line: firstLine + lineAt(text, match.index) - 1,
      text: match[0],
    }));
  try {
    return runLimited(() => batch.flatMap(search), BATCH_LIMIT_MS);
  } catch {
    return batch.flatMap((each) => withinLimit(each.rule, each.file, () => search(each)));
  }
}

function firstMatches(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (const match of text.matchAll(pattern)) if (matches.push(match) === MAX_HITS_PER_WINDOW) break;
  return matches;
}

function* windowsOf(file: string, withBinary = false): Generator<Window> {
  const descriptor = openSync(file, 'r');
  try {
    const step = WINDOW_BYTES - OVERLAP_BYTES;
    for (let position = 0, firstLine = 1; ; position += step) {
      const length = readSync(descriptor, buffer, 0, WINDOW_BYTES, position);
      // Without its NULs, UTF-16 reads as text too, and one stray NUL cannot hide a file.
      const text = buffer.toString('utf8', 0, length).replace(/\0|\uFEFF|\r(?=\0?\n)/g, '');
      if (position === 0 && !withBinary && isBinary(text)) return;
      yield { text, firstLine };
      if (length < WINDOW_BYTES) return;
      firstLine += lineAt(buffer.toString('latin1', 0, step), step) - 1;
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Images and archives are about half undecodable bytes; text in a legacy encoding is not. */
function isBinary(text: string): boolean {
  return text.length - text.replace(/[^\t\n\r -~\xA0-\uFFFC\uFFFE\uFFFF]/g, '').length > text.length * 0.3;
}

const sandbox = vm.createContext({});
const callWork = new vm.Script('work()');

/** Only a script's timeout can interrupt a regular expression that is backtracking. */
function runLimited<Result>(work: () => Result, timeout: number): Result {
  sandbox.work = work;
  return callWork.runInContext(sandbox, { timeout }) as Result;
}

export function withinLimit<Result>(rule: Pick<Rule, 'name' | 'source'>, file: string, work: () => Result): Result {
  try {
    return runLimited(work, PATTERN_LIMIT_MS);
  } catch {
    const message = `The pattern "${rule.name}" did not finish on ${file} within ${PATTERN_LIMIT_MS / 1000} s.`;
    const remedy = `Remove nested or unbounded repetition such as (a+)+ or a leading .*, or ${'allowIn' in rule ? 'list the file in "allowIn"' : 'narrow "paths"'}.`;
    throw badSpec([{ ...rule.source, message, remedy }]);
  }
}

/** Whether a file has gained a secret since the seed. A known value cannot match by chance, so binary files count. */
export function gainedKnownSecret({ folder, seed }: Tree, file: string, redactor: Redactor): boolean {
  const target = path.join(folder, file);
  if (!lstatSync(target).isFile()) return false;
  for (const { text } of windowsOf(target, true))
    if (redactor.findsIn(text) && redactor.findsIn(text, seed?.text(file))) return true;
  return false;
}
