import type { z } from 'zod';
import { nearest } from '../../spec/parse/fields.js';
import { keyName } from '../../spec/parse/validate.js';
import type { ReportProblem, KeyPath } from './toml.js';

const KINDS: Record<string, string> = {
  string: 'a text in quotes',
  number: 'a number, without quotes',
  int: 'a whole number',
  boolean: 'true or false, without quotes',
  array: 'a list in [brackets], or a [[table]] with double brackets',
  object: 'a table',
  record: 'a table',
};

/**
 * Reports every mistake, drops what is wrong and parses the rest, so that later checks can add their findings. The
 * result is for running only if nothing was reported.
 */
export function parseTables<Value>(schema: z.ZodType<Value>, data: object, report: ReportProblem): Value | undefined {
  const dropped = new Set<string>();
  for (;;) {
    const result = schema.safeParse(data);
    if (result.success) return result.data;
    const { issues } = result.error;
    for (const issue of issues) if (!dropped.has(keyName(issue.path))) explain(issue, data, report);
    for (const key of issues.flatMap((issue) => invalidKeys(issue, data))) {
      const parent = valueAt(data, key.slice(0, -1));
      const last = key.at(-1);
      if (last === undefined) return undefined;
      if (Array.isArray(parent)) Reflect.set(parent, last, null);
      else if (parent) Reflect.deleteProperty(parent, last);
      dropped.add(keyName(key));
    }
  }
}

function invalidKeys(issue: z.core.$ZodIssue, data: object): KeyPath[] {
  if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => [...issue.path, key]);
  const isAbsent = (valueAt(data, issue.path) ?? null) === null;
  return [isAbsent ? issue.path.slice(0, -1) : issue.path];
}

function valueAt(data: unknown, key: KeyPath): unknown {
  return key.reduce((value, part) => (value ? Reflect.get(Object(value), part) : undefined), data);
}

function explain(issue: z.core.$ZodIssue, data: object, report: ReportProblem): void {
  const { path } = issue;
  if (valueAt(data, path) === undefined) return report(path, 'is missing', 'Add it.');
  switch (issue.code) {
    case 'unrecognized_keys':
      for (const key of issue.keys) {
        const meant = nearest(key, issue.message.split(', '));
        const remedy = meant ? `Did you mean "${meant}"?` : `Remove it. The keys here are ${issue.message}.`;
        report([...path, key], 'is not a key that the harness supports', remedy);
      }
      return undefined;
    case 'invalid_type':
      return report(path, 'has the wrong type', `Make it ${KINDS[issue.expected] ?? issue.expected}.`);
    case 'invalid_union':
      return report(path, 'has the wrong type', `Make it ${KINDS.string}.`);
    case 'invalid_value':
      return report(path, 'has an unknown value', `Use one of: ${issue.values.join(', ')}.`);
    default:
      return report(path, 'is not valid', issue.message);
  }
}
