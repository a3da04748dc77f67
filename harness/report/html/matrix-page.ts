import { describeCost, totalTokens } from '../../model/usage.js';
import { clip, count, duration, oneLine } from '../../system/text.js';
import { EXIT_CODES } from '../../store/events.js';
import type { MatrixSummary } from '../matrix-summary.js';
import { figuresOf } from '../matrix-text.js';
import { HEADLINES } from '../reason.js';
import { reachedVerdict, type TrialResult } from '../trial-result.js';
import { markup, type Content, type Markup } from './markup.js';
import { badge, facts, fold, list, page, pre, row, section, table } from './page.js';
import { chancesPlot, passRatePlot, spreadPlot } from './plots.js';
import { usageFacts } from './timeline.js';

const MAX_CHECKS_A_CELL = 10;
const MAX_REASON_LENGTH = 160;

/** A matrix's `summary.html`. `linked` are the trials whose own pages are beside it. */
export function matrixPage(summary: MatrixSummary, linked: string[] = []): string {
  const { specName, cells, trials, exitCode, warnings } = summary;
  const sum = (key: 'passed' | 'graded' | 'planned'): number => cells.reduce((total, cell) => total + cell[key], 0);
  const missing = sum('planned') - sum('graded');
  const figures = cells.map(figuresOf);
  const [names, ...values] = Object.keys(figures[0] ?? {}).map((key) => [key, ...figures.map((each) => each[key])]);
  const known = values.filter(([, ...each]) => each.some((value) => value !== '?' && value !== '-'));
  const failing = cells.flatMap(({ name, failingChecks, graded }) =>
    failingChecks
      .slice(0, MAX_CHECKS_A_CELL)
      .map(({ id, atTheEnd, onTheWay }) =>
        row([markup`<code>${id}</code>`, name, `${atTheEnd} of ${graded}`, `${onTheWay} of ${graded}`]),
      ),
  );
  const failingHeadings = ['Check', 'Cell', 'At the end', 'After any attempt'];
  const trialRows = trials.map((trial) => trialRow(trial, linked));
  const tone = exitCode === EXIT_CODES.passed ? 'good' : 'warn';
  return page(`Trials: ${specName}`, [
    markup`<header class="verdict ${tone}"><h1><span>${sum('passed')} of ${sum('graded')} passed</span> ${specName}</h1>
      <p class="reason">${count(sum('planned'), 'trial')} in ${count(cells.length, 'cell')}.
      ${missing > 0 && `${missing} reached no verdict, and no rate counts them.`}</p>${list(warnings)}</header>`,
    facts(usageFacts(summary.usage)),
    section('cells', 'Side by side', [
      passRatePlot(cells),
      table('Figures by cell', names!, known.map(row), 'figures'),
      markup`<p class="muted">Attempts are those to green. They, tokens, cost and time are means.</p>`,
    ]),
    cells.some(({ graded }) => graded > 1) &&
      section('chances', 'In k runs', [
        markup`<p class="muted">Solid: pass@k, the chance that at least one passes. Dashed: pass^k, the chance that all do.</p>`,
        markup`<div class="gallery">${cells.map(chancesPlot)}</div>`,
      ]),
    section('spread', 'Trial by trial', spreads(summary)),
    failing.length > 0 &&
      section('failing', 'Checks that fail most', table('Failing checks', failingHeadings, failing)),
    section('trials', 'Trials', table('All trials', ['Trial', 'Result', 'Attempts', 'Time', 'Why'], trialRows)),
  ]);
}

function spreads({ cells, trials }: MatrixSummary): Content {
  const names = cells.map(({ name }) => name);
  const inFull = (tokens: number): string => tokens.toLocaleString('en-US');
  const plot = (
    caption: string,
    valueOf: (trial: TrialResult) => number | null,
    show: (value: number) => string,
  ): Content => {
    const samples = trials
      .filter(reachedVerdict)
      .map((trial) => ({ cell: trial.cell, value: valueOf(trial), passed: trial.ending.kind === 'passed' }));
    return spreadPlot(caption, names, samples, show);
  };
  return [
    markup`<p class="muted">A filled dot is a trial that passed, and an open one a trial that did not.</p>`,
    plot('Attempts', ({ attempts }) => attempts, String),
    plot('Time', ({ durationMs }) => durationMs, duration),
    plot('Tokens', ({ usage }) => totalTokens(usage), inFull),
    plot('Cost', ({ usage }) => usage.costUsd, describeCost),
  ];
}

function trialRow(trial: TrialResult, linked: string[]): Markup {
  const { name, ending, attempts, durationMs, failedAtTheEnd } = trial;
  const why = ending.message ?? failedAtTheEnd.join(', ');
  const tone = ending.kind === 'passed' ? 'good' : reachedVerdict(trial) ? 'bad' : 'warn';
  return row([
    linked.includes(name)
      ? markup`<a href="./${encodeURIComponent(name)}/report.html">${name}</a>`
      : markup`${name} <small><code>${name}/report.html</code></small>`,
    badge(tone, HEADLINES[ending.kind]),
    attempts,
    duration(durationMs),
    why.length > MAX_REASON_LENGTH
      ? fold(oneLine(why, MAX_REASON_LENGTH), pre(clip(why, 2000)))
      : oneLine(why, MAX_REASON_LENGTH),
  ]);
}
