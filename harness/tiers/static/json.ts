import { isDeepStrictEqual } from 'node:util';
import { checkId, hiddenFields, type Defect } from '../../model/check.js';
import type { StaticRules } from '../../spec/schemas/static.js';
import type { Spec } from '../../spec/spec.js';
import { oneLine } from '../../system/text.js';
import type { Tree } from '../tree.js';
import { lineAt, type StaticCheck } from './static-check.js';
import * as jsonc from 'jsonc-parser';

type JsonAssertion = StaticRules['jsonAssertions'][number];
type Parsed = { value: unknown } | { defect: Defect };

/** Their own tools read these with comments and trailing commas. */
const ALLOWS_COMMENTS = /(^|\/)([jt]sconfig(\.[^/]*)?\.json|\.vscode\/[^/]*|[^/]*\.jsonc)$/;

export function jsonChecks(spec: Spec): StaticCheck[] {
  const parsed = new Map<string, Parsed>();
  return spec.static.jsonAssertions.map((assertion) => ({
    id: checkId('json', assertion.file, assertion.path),
    description: `In ${assertion.file}, ${assertion.path} is ${JSON.stringify(assertion.equals)}.`,
    source: assertion.source,
    subject: assertion.file,
    ...hiddenFields(assertion),
    inspect(tree): Defect | undefined {
      const document = parsed.get(assertion.file) ?? parse(tree, assertion.file);
      parsed.set(assertion.file, document);
      return 'defect' in document ? document.defect : compare(document.value, assertion);
    },
  }));
}

export function parse(tree: Tree, file: string): Parsed {
  const text = tree.text(file);
  if (typeof text !== 'string') return { defect: text };
  const lenient = ALLOWS_COMMENTS.test(file);
  const errors: jsonc.ParseError[] = [];
  try {
    const value: unknown = jsonc.parse(text, errors, { disallowComments: !lenient, allowTrailingComma: lenient });
    const [error] = errors;
    if (!error) return { value };
    const cause = jsonc.printParseErrorCode(error.error);
    return { defect: { message: `${file} is not valid JSON: ${cause} on line ${lineAt(text, error.offset)}.` } };
  } catch {
    return { defect: { message: `${file} is nested too deeply to read.` } };
  }
}

function compare(document: unknown, { file, path, equals }: JsonAssertion): Defect | undefined {
  const found = valuesAtPath(document, path);
  if (found.length > 0 && found.every((value) => sameValue(value, equals))) return undefined;
  const show = (value: unknown): string => oneLine(JSON.stringify(value), 2000);
  const actual = found.length > 0 ? found.map(show).join(' and, by another reading of the dots, ') : '(no such key)';
  return {
    message: `In ${file}, ${path} is not as expected.`,
    details: `expected: ${show(equals)}\nactual:   ${actual}`,
  };
}

export function valuesAtPath(document: unknown, path: string): unknown[] {
  return valuesAt(document, segmentsOf(path));
}

interface Segment {
  key: string;
  /** A key in brackets is never joined with its neighbours. */
  exact: boolean;
}

function segmentsOf(path: string): Segment[] {
  return [...path.matchAll(/\[(?:"([^"]*)"|'([^']*)'|(\d+))\]|(?<=^|\.)(?:(?!\[["'\d])[^.])*/g)]
    .filter((match) => match[0] !== '' || path[match.index] !== '[')
    .map(([whole, doubleQuoted, singleQuoted, index]) => {
      const bracketed = doubleQuoted ?? singleQuoted ?? index;
      return { key: bracketed ?? whole, exact: bracketed !== undefined };
    });
}

/** Every value that the path can mean: `dependencies.socket.io` has a key with a dot in it. */
function valuesAt(value: unknown, segments: Segment[]): unknown[] {
  if (segments.length === 0) return [value];
  if (typeof value !== 'object' || value === null) return [];
  return segments.flatMap((_, last) => {
    const joined = segments.slice(0, last + 1);
    if (last > 0 && joined.some(({ exact }) => exact)) return [];
    const key = joined.map((segment) => segment.key).join('.');
    const present = Object.prototype.propertyIsEnumerable.call(value, key);
    return present ? valuesAt(Reflect.get(value, key), segments.slice(last + 1)) : [];
  });
}

function sameValue(actual: unknown, expected: unknown): boolean {
  const unwrap = (value: unknown): unknown =>
    Array.isArray(value) && value.length === 1 && Object(value[0]) !== value[0] ? value[0] : value;
  return isDeepStrictEqual(unwrap(actual), unwrap(expected));
}
