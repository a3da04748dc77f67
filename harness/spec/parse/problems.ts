import path from 'node:path';
import type { Source } from '../../model/check.js';
import { Abort } from '../../system/abort.js';
import { count, firstLines, indent, plain } from '../../system/text.js';

const MAX_PROBLEMS_SHOWN = 100;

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
