// A check that nobody wrote need not pass. It must not get worse.
import type { Outcome } from '../model/check.js';
import { plain } from '../system/text.js';

const TELLS_OF_FAILURE = /fail|error|warn|panic|not ok|[✖✗✘×●]|^\s*E\s|^\s*\d+\) /i;
/** A test that passes may have "error" in its title. */
const TELLS_OF_PASS = /^\s*([✓✔√]|ok \d|PASS\b|--- PASS|=== RUN|# Subtest:)|\.\.\. ok$| PASSED\b/;
const STACK_FRAME = /^\s*at /;
/** As in `index.f6bce2f0.js` and `index-Dq_c-wLx.css`. A linter may read the build's output. */
const BUNDLE_HASH = /(?<=[.-])([\da-f]{8,}|(?=[\w-]*[\dA-Z])[\w-]{8})(?=\.(m?js|css)\b)/g;
/** As in `2 failed`, `# fail 2` and `errors=2`. */
const TALLY = /(?<![\w:.])\d{1,4}(?= (fail|error))|(?<=\b(fail|failures|errors)[ =])\d{1,4}(?=[,)]|$)/g;

/** What went wrong, line by line. A tally counts as that many symptoms, since some tools name no failure. */
export function symptomsOf({ status, message = '', details = '' }: Outcome, output?: string): string[] {
  if (status === 'not-run') return [status];
  const isFailure = (line: string): boolean => TELLS_OF_FAILURE.test(line) && !TELLS_OF_PASS.test(line);
  const lines = output === undefined ? details.split('\n') : plain(output).split('\n').filter(isFailure);
  const told = [message, ...lines].filter((line) => line.trim() && !STACK_FRAME.test(line));
  return [...told.map(comparable), ...told.flatMap(tallied)];
}

/** With none of the times, ports, line numbers, folders and passes that differ between trees. An HTTP status stays. */
function comparable(line: string): string {
  return line
    .replace(BUNDLE_HASH, '#')
    .replace(/\S*\/workspace\b|\?[tv]=\w+|\(\d[\d.]* ?m?s\)| ?[,|] \d+ (passed|skipped)/g, '')
    .replace(/(?<!status (of )?\d*)([\da-f]{8,}|\d[\d.]*( ?m?s\b)?)/g, '#')
    .replace(/# (error|warning|problem|failure)s\b/g, '# $1')
    .replace(/\s+/g, ' ')
    .replace(/([=_⎯-])\1+/g, '$1')
    .trim();
}

function tallied(line: string): string[] {
  return (line.match(TALLY) ?? []).flatMap((count) => Array<string>(Number(count)).fill('a higher count of failures'));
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
      message: `${outcome.message}\nIt fails in more ways than on the starting tree:\n  ${[...new Set(added)].slice(0, 10).join('\n  ')}`,
    };
  const message = `${outcome.message} It is no worse than on the starting tree, so it does not block.`;
  return { id: outcome.id, status: 'advisory', before: 'fail', durationMs: outcome.durationMs, message };
}
