// A check that nobody wrote need not pass. It must not get worse.
import type { Outcome } from '../model/check.js';

const TELLS_OF_FAILURE = /fail|error|warn|panic|not ok|[✖✗✘×●]|^\s*E\s|^\s*\d+\) /i;
const STACK_FRAME = /^\s*at /;

/** What went wrong, line by line, with none of the times, ports, line numbers and folders that differ between trees. */
export function symptomsOf({ status, message = '', details = '' }: Outcome, output?: string): string[] {
  if (status === 'not-run') return [status];
  const lines = output?.split('\n').filter((line) => TELLS_OF_FAILURE.test(line)) ?? details.split('\n');
  return [message, ...lines]
    .filter((line) => line.trim() && !STACK_FRAME.test(line))
    .map((line) =>
      line
        .replace(/\S*\/workspace\b|\?[tv]=\w+|\(\d[\d.]* ?m?s\)/g, '')
        .replace(/[\da-f]{8,}|\d[\d.]*( ?m?s\b)?/g, '#')
        .replace(/\s+/g, ' ')
        .trim(),
    )
    .map((line) => line.replace(/# (error|warning|problem|failure)s\b/g, '# $1'));
}

/** The symptoms that are new, or there more often than before. */
export function newSymptoms(before: string[], after: string[]): string[] {
  const left = [...before];
  return after.filter((symptom) => {
    const index = left.indexOf(symptom);
    if (index >= 0) left.splice(index, 1);
    return index < 0;
  });
}

export function againstOldFailure(outcome: Outcome, before: string[], after: string[]): Outcome {
  const added = newSymptoms(before, after);
  if (added.length > 0)
    return {
      ...outcome,
      message: `${outcome.message}\nIt fails in more ways than on the starting tree:\n  ${added.slice(0, 10).join('\n  ')}`,
    };
  const message = `${outcome.message} It is no worse than on the starting tree, so it does not block.`;
  return { id: outcome.id, status: 'advisory', before: 'fail', durationMs: outcome.durationMs, message };
}
