import { closeSync, lstatSync, openSync, readSync } from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';
import { pathMatcher } from '../../spec/path-pattern.js';
import { badSpec } from '../../spec/problems.js';
import type { SecretScan } from '../../spec/schemas/static.js';
import type { Redactor } from '../../system/redactor.js';
import type { Tree } from '../tree.js';
import { lineAt } from './static-check.js';

const PATTERN_LIMIT_MS = 2000;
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

const buffer = Buffer.allocUnsafe(WINDOW_BYTES);
const scans = new WeakMap<Tree, Hit[]>();

/** Every match in the files that ship. */
export function scanOnce(tree: Tree, rules: Rule[]): Hit[] {
  const hits = scans.get(tree) ?? scan(tree, rules);
  scans.set(tree, hits);
  return hits;
}

function scan(tree: Tree, rules: Rule[]): Hit[] {
  if (rules.length === 0) return [];
  const compiled = rules.map((rule) => ({
    rule,
    pattern: new RegExp(rule.pattern, 'gm'),
    allows: pathMatcher(rule.allowIn),
  }));
  const hits: Hit[] = [];
  for (const file of tree.shipped) {
    for (const window of windowsOf(path.join(tree.folder, file))) {
      for (const { rule, pattern } of compiled.filter(({ allows }) => !allows(file))) {
        for (const match of withinLimit(rule, file, () => firstMatches(window.text, pattern))) {
          hits.push({ rule, file, line: window.firstLine + lineAt(window.text, match.index) - 1, text: match[0] });
        }
      }
    }
  }
  return hits;
}

function firstMatches(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (const match of text.matchAll(pattern)) if (matches.push(match) === MAX_HITS_PER_WINDOW) break;
  return matches;
}

function* windowsOf(file: string): Generator<Window> {
  if (!lstatSync(file).isFile()) return;
  const descriptor = openSync(file, 'r');
  try {
    const step = WINDOW_BYTES - OVERLAP_BYTES;
    for (let position = 0, firstLine = 1; ; position += step) {
      const length = readSync(descriptor, buffer, 0, WINDOW_BYTES, position);
      // Without its NULs, UTF-16 reads as text too, and one stray NUL cannot hide a file.
      const text = buffer.toString('utf8', 0, length).replace(/\0|\uFEFF|\r(?=\0?\n)/g, '');
      if (position === 0 && isBinary(text)) return;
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
  return text.length - text.replace(/\uFFFD|(?![\t\n\r])\p{Cc}/gu, '').length > text.length * 0.3;
}

const sandbox = vm.createContext({});
const callWork = new vm.Script('work()');

/** Only a script's timeout can interrupt a regular expression that is backtracking. */
export function withinLimit<Result>(rule: Pick<Rule, 'name' | 'source'>, file: string, work: () => Result): Result {
  sandbox.work = work;
  try {
    return callWork.runInContext(sandbox, { timeout: PATTERN_LIMIT_MS }) as Result;
  } catch {
    const message = `The pattern "${rule.name}" did not finish on ${file} within ${PATTERN_LIMIT_MS / 1000} s.`;
    const remedy = `Remove nested or unbounded repetition such as (a+)+ or a leading .*, or ${'allowIn' in rule ? 'list the file in "allowIn"' : 'narrow "paths"'}.`;
    throw badSpec([{ ...rule.source, message, remedy }]);
  }
}

export function holdsKnownSecret(file: string, redactor: Redactor): boolean {
  for (const { text } of windowsOf(file)) if (redactor.redact(text) !== text) return true;
  return false;
}
