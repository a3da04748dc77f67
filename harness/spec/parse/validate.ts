import type { z } from 'zod';
import type { Source } from '../../model/check.js';
import { originOf } from './document.js';
import type { Problem } from './problems.js';

const KINDS: Record<string, string> = {
  string: 'a text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
};

/**
 * Parses a document and reports every mistake. What is wrong is then dropped and the rest parsed again, so that the
 * caller can go on to find the mistakes in other files. The result is for running only if nothing was reported.
 */
export function parseDocument<Value>(schema: z.ZodType<Value>, data: object, problems: Problem[]): Value | undefined {
  const dropped = new Set<string>();
  for (;;) {
    const result = schema.safeParse(data);
    if (result.success) return result.data;
    const { issues } = result.error;
    for (const issue of issues) {
      if (!dropped.has(keyName(issue.path))) problems.push({ ...sourceOf(data, issue.path), ...explain(issue, data) });
    }
    for (const path of issues.map((issue) => existingPart(data, issue.path))) {
      const parent = valueAt(data, path.slice(0, -1));
      const key = path.at(-1);
      if (key === undefined) return undefined;
      if (parent) Reflect.set(parent, key, null);
      // A key that we dropped is not missing, and its section is not incomplete.
      dropped.add(keyName(path)).add(keyName(path.slice(0, -1)));
    }
  }
}

/** The line of a key, or of the nearest thing above it that was written. */
export function sourceOf(data: object, path: PropertyKey[]): Source {
  const source = { file: originOf(data)?.file ?? '', line: 1 };
  for (const [depth, key] of path.entries()) {
    source.line = originOf(valueAt(data, path.slice(0, depth)))?.lines.get(key) ?? source.line;
  }
  return source;
}

export function valueAt(data: unknown, path: PropertyKey[]): unknown {
  return path.reduce((value, key) => (originOf(value) ? Reflect.get(value as object, key) : undefined), data);
}

function existingPart(data: object, path: PropertyKey[]): PropertyKey[] {
  const exists = (valueAt(data, path) ?? null) !== null;
  return exists || path.length === 0 ? path : existingPart(data, path.slice(0, -1));
}

export function keyName(path: PropertyKey[]): string {
  return path
    .map((key, depth) => (typeof key === 'number' ? `[${key}]` : `${depth ? '.' : ''}${String(key)}`))
    .join('');
}

function explain(issue: z.core.$ZodIssue, data: object): Pick<Problem, 'message' | 'remedy'> {
  const written = existingPart(data, issue.path);
  const isShorthand = typeof valueAt(data, written) === 'string';
  const name = `"${keyName(isShorthand ? written : issue.path)}"`;
  if (issue.code === 'custom' && issue.params) {
    return { message: `${name} ${issue.message}.`, remedy: String(issue.params.remedy) };
  }
  if (!isShorthand && valueAt(data, issue.path) === undefined && typeof issue.path.at(-1) === 'string') {
    return { message: `${name} is missing.`, remedy: 'Add it.' };
  }
  switch (issue.code) {
    case 'invalid_type': {
      const quote = issue.expected === 'string' ? ' Quote a value that holds ": " or starts with "{" or "[".' : '';
      const remedy = `Make it ${KINDS[issue.expected] ?? issue.expected}.${quote}`;
      return { message: `${name} has the wrong type.`, remedy };
    }
    case 'invalid_value':
      return { message: `${name} has an unknown value.`, remedy: `Use one of: ${issue.values.join(', ')}.` };
    case 'too_small':
      return { message: `${name} is too small.`, remedy: `Make it at least ${issue.minimum}.` };
    case 'too_big':
      return { message: `${name} is too large.`, remedy: `Make it at most ${issue.maximum}.` };
    default:
      return { message: `${name} is not valid.`, remedy: issue.message };
  }
}
