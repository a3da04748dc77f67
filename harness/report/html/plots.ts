import type { CellSummary } from '../matrix-summary.js';
import { percent } from '../matrix-text.js';
import { spreadOf } from '../statistics.js';
import { markup, type Content, type Markup } from './markup.js';

/** A row of a plot along one axis. Positions are shares of its length. */
interface Track {
  label: string;
  text: string;
  marks: Content;
}

const at = (share: number): string => `${(share * 100).toFixed(1)}%`;

/** Plain elements and not SVG, so that the labels keep their size on a phone. */
function tracks(caption: string, rows: Track[], ticks: string[]): Markup {
  const body = rows.map(
    ({ label, text, marks }) =>
      markup`<div class="track"><span>${label}</span><div aria-hidden="true">${marks}</div><span>${text}</span></div>`,
  );
  return markup`<figure class="plot"><figcaption>${caption}</figcaption>${body}
    <div class="track axis" aria-hidden="true"><span></span><div>${ticks.map((tick) => markup`<span>${tick}</span>`)}</div><span></span></div></figure>`;
}

export function passRatePlot(cells: CellSummary[]): Markup {
  const rows = cells.map(({ name, passRate, confidenceInterval, passed, graded }): Track => {
    const [low, high] = confidenceInterval ?? [0, 0];
    const marks =
      passRate !== null &&
      markup`<i class="range" style="left:${at(low)};width:${at(high - low)}"></i><i class="dot" style="left:${at(passRate)}"></i>`;
    return { label: name, text: `${passed} of ${graded}`, marks };
  });
  return tracks('Pass rate, with its 95% interval', rows, ['0%', '50%', '100%']);
}

export interface Sample {
  cell: string;
  value: number | null;
  passed: boolean;
}

/** A dot for each trial. Renders nothing if no trial has a value above 0. */
export function spreadPlot(
  caption: string,
  cells: string[],
  samples: Sample[],
  show: (value: number) => string,
): Content {
  const most = Math.max(0, ...samples.map(({ value }) => value ?? 0));
  const rows = cells.map((cell): Track => {
    const own = samples.filter((sample) => sample.cell === cell);
    const spread = spreadOf(own.map(({ value }) => value));
    const marks = own.map(
      ({ value, passed }, index) =>
        value !== null &&
        markup`<i class="dot small ${passed ? '' : 'open'}" style="left:${at(value / most)};top:${at(0.2 + ((index * 0.37) % 0.6))}"></i>`,
    );
    return { label: cell, text: spread ? `median ${show(spread.median)}` : 'unknown', marks };
  });
  return most > 0 && tracks(caption, rows, ['0', show(most)]);
}

export function chancesPlot({ name, passAtK, passAllK }: CellSummary): Content {
  const { length } = passAtK;
  if (length < 2) return undefined;
  const points = (chances: number[]): string =>
    chances
      .map((chance, index) => `${(40 + (index * 230) / (length - 1)).toFixed(1)},${(110 - chance * 100).toFixed(1)}`)
      .join(' ');
  const words = `From ${percent(passAtK[0]!)} at k = 1, pass@k goes to ${percent(passAtK.at(-1)!)} and pass^k to ${percent(passAllK.at(-1)!)} at k = ${length}.`;
  return markup`<figure class="plot"><figcaption>${name}</figcaption><svg viewBox="0 0 280 132" role="img" aria-label="${words}">
    <path class="rule" d="M40 10H270M40 60H270M40 110H270"/>
    <text x="34" y="14" text-anchor="end">100%</text><text x="34" y="64" text-anchor="end">50%</text><text x="34" y="114" text-anchor="end">0%</text>
    <text x="40" y="128">k = 1</text><text x="270" y="128" text-anchor="end">${length}</text>
    <polyline class="any" points="${points(passAtK)}"/><polyline class="all" points="${points(passAllK)}"/></svg></figure>`;
}
