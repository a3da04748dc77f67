import type { BenchProject } from './project.js';

/** One measurement, and what it was measured against in the same minute. */
export interface Figure {
  work: string;
  value: number;
  reference: number;
  unit: 'ms' | 'MB' | 'calls' | 'bytes';
  /** The most that `value / reference` may be. A figure without one is only shown. */
  target?: number;
}

export interface Row {
  /** Its name on the command line. */
  name: string;
  /** For a row that takes long and varies little. */
  isMeasuredOnce?: boolean;
  /** Called once a round, with an empty project. */
  measure(project: BenchProject): Promise<Figure[]>;
}

/** Of each figure's rounds, the one with the median ratio, and the range of the ratios. */
export function summarise(figures: Figure[]): Record<string, Record<string, string>> {
  const ratioOf = ({ value, reference }: Figure): number => value / reference;
  return Object.fromEntries(
    [...new Set(figures.map(({ work }) => work))].map((work) => {
      const rounds = figures.filter((figure) => figure.work === work).toSorted((a, b) => ratioOf(a) - ratioOf(b));
      const median = rounds[Math.floor(rounds.length / 2)]!;
      const { value, reference, unit, target } = median;
      const row = {
        harness: `${Math.round(value)} ${unit}`,
        against: `${Math.round(reference)} ${unit}`,
        ratio: ratioOf(median).toFixed(2),
        range: [rounds[0]!, rounds.at(-1)!].map((figure) => ratioOf(figure).toFixed(2)).join('-'),
        target: target === undefined ? '' : `${target} ${ratioOf(median) <= target ? 'met' : 'MISSED'}`,
      };
      return [work, row];
    }),
  );
}
