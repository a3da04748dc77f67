import { clip, indent } from '../system/text.js';
import type { Report } from './report.js';

const MAX_DIFF_BYTES = 4000;

/** Each recording that failed and was replaced. Only a person can tell whether the new one checks as much. */
export function replacedRecordings(report: Report): { heading: string; diff: string }[] {
  return report.replacedRecordings
    .filter(({ replayFailure }) => replayFailure !== undefined)
    .map(({ id, diff = '' }) => ({
      heading: `The recording of ${id} failed, and the judge replaced it. Before (-) and after (+):`,
      diff: clip(diff.slice(diff.indexOf('@@')).trimEnd(), MAX_DIFF_BYTES),
    }));
}

export function describeReplacedRecordings(report: Report): string[] {
  return replacedRecordings(report).map(({ heading, diff }) => `${heading}\n${indent(diff)}`);
}
