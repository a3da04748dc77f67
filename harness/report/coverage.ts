import type { Coverage } from '../model/results.js';
import { firstFew } from '../system/text.js';

const MAX_FILES = 20;
const MAX_RANGES = 12;

/** Its lines under "Not checked". */
export function describeCoverage({ notRun, unknown, untraced }: Coverage): string[] {
  const rest = notRun.slice(MAX_FILES).map(({ file }) => file);
  return [
    ...notRun
      .slice(0, MAX_FILES)
      .map(({ file, lines }) => `No check ran these changed lines: ${file}:${firstFew(rangesOf(lines), MAX_RANGES)}`),
    rest.length > 0 && `More files have changed lines that no check ran: ${firstFew(rest, 10)}. See report.json.`,
    untraced.length > 0 && `Such lines may have run in built scripts with no source map: ${firstFew(untraced, 3)}.`,
    unknown.length > 0 && `It is unknown whether any check ran the changes in ${firstFew(unknown, 10)}.`,
  ].filter((line) => typeof line === 'string');
}

/** As in `3-5` and `9`. */
function rangesOf(lines: number[]): string[] {
  const firsts = lines.filter((line, index) => lines[index - 1] !== line - 1);
  const lasts = lines.filter((line, index) => lines[index + 1] !== line + 1);
  return firsts.map((first, index) => (first === lasts[index] ? `${first}` : `${first}-${lasts[index]}`));
}
