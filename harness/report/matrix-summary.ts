import type { Trial } from '../spec/trials.js';
import { totalTokens, totalUsage, type Usage } from '../model/usage.js';
import { EXIT_CODES, FORMAT_VERSION } from '../store/events.js';
import { confidenceInterval, passAllK, passAtK, spreadOf, type Spread } from './statistics.js';
import { reachedVerdict, type TrialResult } from './trial-result.js';

export interface CellSummary {
  name: string;
  planned: number;
  /** Those that reached a verdict. Every figure below is of these alone. */
  graded: number;
  passed: number;
  aborted: string[];
  notRun: string[];
  passRate: number | null;
  /** 95%, by Wilson. */
  confidenceInterval: [number, number] | null;
  /** For k from 1 to `graded`: the chance that at least one of k runs passes, and that all do. */
  passAtK: number[];
  passAllK: number[];
  /** Of those that passed. */
  attemptsToGreen: Spread | null;
  tokens: Spread | null;
  costUsd: Spread | null;
  durationMs: Spread | null;
  models: string[];
  modelsAsked: string[];
  /** In how many trials each failed: after the last attempt, and after any. The worst comes first. */
  failingChecks: { id: string; atTheEnd: number; onTheWay: number }[];
}

/** A matrix's `summary.json`. */
export interface MatrixSummary {
  formatVersion: number;
  specName: string;
  cells: CellSummary[];
  trials: TrialResult[];
  /** Of all trials, aborted ones too. */
  usage: Usage;
  warnings: string[];
  exitCode: number;
}

/** The order in which results come in makes no difference. */
export function matrixSummaryOf(specName: string, planned: Trial[], results: TrialResult[]): MatrixSummary {
  const byName = new Map(results.map((result) => [result.name, result]));
  const trials = planned.flatMap(({ name }) => byName.get(name) ?? []);
  const cells = [...new Set(planned.map(({ cell }) => cell))].map((name) => cellSummaryOf(name, planned, byName));
  const seeds = new Set(trials.flatMap(({ seedCommit }) => seedCommit ?? []));
  const isWhole = cells.every(({ graded, planned: all }) => graded === all);
  const isGreen = cells.every(({ graded, passed }) => passed === graded);
  return {
    formatVersion: FORMAT_VERSION,
    specName,
    cells,
    trials,
    usage: totalUsage(trials.map(({ usage }) => usage)),
    warnings: seeds.size > 1 ? [`The trials began from ${seeds.size} different commits. Pin "seed.ref" to one.`] : [],
    exitCode: EXIT_CODES[isWhole ? (isGreen ? 'passed' : 'failed') : 'infrastructure'],
  };
}

function cellSummaryOf(name: string, allPlanned: Trial[], byName: Map<string, TrialResult>): CellSummary {
  const planned = allPlanned.filter(({ cell }) => cell === name);
  const results = planned.flatMap((trial) => byName.get(trial.name) ?? []);
  const graded = results.filter(reachedVerdict);
  const green = graded.filter(({ ending }) => ending.kind === 'passed');
  const forEachK = (chance: typeof passAtK): number[] =>
    graded.map((_, index) => chance(green.length, graded.length, index + 1));
  return {
    name,
    planned: planned.length,
    graded: graded.length,
    passed: green.length,
    aborted: results.filter((result) => !reachedVerdict(result)).map((result) => result.name),
    notRun: planned.filter((trial) => !byName.has(trial.name)).map((trial) => trial.name),
    passRate: graded.length > 0 ? green.length / graded.length : null,
    confidenceInterval: graded.length > 0 ? confidenceInterval(green.length, graded.length) : null,
    passAtK: forEachK(passAtK),
    passAllK: forEachK(passAllK),
    attemptsToGreen: spreadOf(green.map(({ attempts }) => attempts)),
    tokens: spreadOf(graded.map(({ usage }) => totalTokens(usage))),
    costUsd: spreadOf(graded.map(({ usage }) => usage.costUsd)),
    durationMs: spreadOf(graded.map(({ durationMs }) => durationMs)),
    models: [...new Set(graded.flatMap(({ models }) => models))],
    modelsAsked: [...new Set(graded.flatMap(({ modelsAsked }) => modelsAsked))],
    failingChecks: failingChecksOf(graded),
  };
}

function failingChecksOf(graded: TrialResult[]): CellSummary['failingChecks'] {
  const counts = new Map<string, CellSummary['failingChecks'][number]>();
  for (const { failedAtTheEnd, failedOnTheWay } of graded) {
    const atTheEnd = new Set(failedAtTheEnd);
    for (const id of new Set([...failedOnTheWay, ...failedAtTheEnd])) {
      const count = counts.get(id) ?? { id, atTheEnd: 0, onTheWay: 0 };
      counts.set(id, { id, atTheEnd: count.atTheEnd + Number(atTheEnd.has(id)), onTheWay: count.onTheWay + 1 });
    }
  }
  return [...counts.values()].toSorted((a, b) => b.atTheEnd - a.atTheEnd || b.onTheWay - a.onTheWay);
}
