import { describeCost, describeUsage } from '../model/usage.js';
import { count, duration, firstFew, firstLines, oneLine, plain } from '../system/text.js';
import type { CellSummary, MatrixSummary } from './matrix-summary.js';
import type { Spread } from './statistics.js';
import { reachedVerdict } from './trial-result.js';

const SHOWN_K = 3;

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** A cell's figures in words, by their heading. */
export function figuresOf(cell: CellSummary): Record<string, string> {
  const { passed, graded, passRate, confidenceInterval, models, modelsAsked } = cell;
  const mean = (spread: Spread | null, show: (value: number) => string): string => (spread ? show(spread.mean) : '?');
  const ofK = (chances: number[]): string => (graded >= SHOWN_K ? percent(chances[SHOWN_K - 1]!) : '-');
  const asked = modelsAsked.length > 0 ? `asked for ${modelsAsked.join(', ')}` : '?';
  return {
    cell: cell.name,
    passed: `${passed}/${graded}`,
    'rate (95% CI)': passRate === null ? '-' : `${percent(passRate)} (${confidenceInterval?.map(percent).join('-')})`,
    [`pass@${SHOWN_K}`]: ofK(cell.passAtK),
    [`pass^${SHOWN_K}`]: ofK(cell.passAllK),
    attempts: cell.attemptsToGreen?.mean.toFixed(1) ?? '-',
    tokens: mean(cell.tokens, (tokens) => Math.round(tokens).toLocaleString('en-US')),
    cost: mean(cell.costUsd, describeCost),
    time: mean(cell.durationMs, duration),
    aborted: String(cell.aborted.length),
    model: oneLine(models.join(', ') || asked, 60),
  };
}

/** The summary for the terminal. */
export function matrixText({ specName, cells, trials, usage, warnings }: MatrixSummary): string {
  const figures = cells.map(figuresOf);
  const rows = [Object.keys(figures[0] ?? {}), ...figures.map(Object.values)] as string[][];
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]!.length));
  const pad = (text: string, column: number): string => text.padEnd(width(column));
  const table = rows.map((row) => row.map(pad).join('  ').trimEnd());
  const failing = cells.flatMap(({ name, failingChecks, graded }) =>
    failingChecks
      .slice(0, 3)
      .map((each) => `  ${name}: ${each.id} (${each.atTheEnd} of ${graded} at the end, ${each.onTheWay} on the way)`),
  );
  const aborted = trials
    .filter((trial) => !reachedVerdict(trial))
    .map(({ name, ending }) => `  ${name}: ${oneLine(ending.message ?? ending.kind, 200)}`);
  const notRun = cells.flatMap((cell) => cell.notRun);
  const title = `${specName}: ${count(trials.length, 'trial')}. Attempts are those to green; they, tokens, cost and time are means.`;
  const blocks = [
    [title, ...table].join('\n'),
    failing.length > 0 && `Checks that fail most:\n${failing.join('\n')}`,
    aborted.length > 0 && `Aborted, and in no figure above:\n${firstLines(aborted, 10)}`,
    notRun.length > 0 && `With no result here: ${firstFew(notRun, 10)}`,
    ...warnings.map((warning) => `WARN ${warning}`),
    `In all: ${describeUsage(usage)}`,
  ];
  return plain(blocks.filter(Boolean).join('\n\n'));
}
