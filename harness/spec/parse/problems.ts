import path from 'node:path';
import type { Source } from '../../model/check.js';
import { Abort } from '../../system/abort.js';
import { count, firstLines, indent, oneLine, plain } from '../../system/text.js';

const MAX_PROBLEMS_SHOWN = 100;
const MAX_WARNINGS_SHOWN = 20;

/** A mistake in a file that the user wrote. */
export interface Problem extends Source {
  message: string;
  remedy: string;
}
export function problemAt({ file, line }: Source, message: string, remedy: string): Problem {
  return { file, line, message, remedy };
}

export function describeSource({ file, line }: Source): string {
  const relative = path.relative(process.cwd(), file);
  return `${relative.startsWith('..') ? file : relative}:${line}`;
}

function describeProblems(problems: Problem[]): string {
  const entries = problems
    .toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line)
    .map((problem) => `${describeSource(problem)}: ${problem.message}\n${indent(problem.remedy, 2)}`);
  const distinct = [...new Set(entries)];
  return plain(`The spec has ${count(distinct.length, 'mistake')}.\n\n${firstLines(distinct, MAX_PROBLEMS_SHOWN)}`);
}

export function badSpec(problems: Problem[]): Abort {
  return new Abort('bad-spec', describeProblems(problems));
}

/** A line for each, but only for the first of those that say the same of one file. */
export function describeWarnings(warnings: Problem[]): string[] {
  const first = new Map<string, Problem>();
  for (const warning of warnings) {
    const key = `${warning.file}\0${warning.message}`;
    first.set(key, first.get(key) ?? warning);
  }
  const lines = [...first.values()].map((each) =>
    oneLine(`${describeSource(each)}: ${each.message} ${each.remedy}`, 1000),
  );
  return lines.length > 0 ? firstLines(lines, MAX_WARNINGS_SHOWN).split('\n') : [];
}
