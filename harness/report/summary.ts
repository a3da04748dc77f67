import path from 'node:path';
import { groupByCause } from '../model/causes.js';
import { evidenceOf, failed, holds, PROOF_ID, type Outcome } from '../model/check.js';
import type { SemanticResult } from '../model/results.js';
import { describeUsage } from '../model/usage.js';
import { count, duration, firstFew, firstLines, indent, plain } from '../system/text.js';
import { describeComparison } from './comparison.js';
import { HTML_FILE, REPORT_FILE } from './cross-run-logs.js';
import { HANDOFF_FILE } from './handoff.js';
import { rejudgeAdvice } from './judge-notes.js';
import { hasPullRequest, PULL_REQUEST_FILE } from './pull-request.js';
import { HEADLINES } from './reason.js';
import { describeReplacedRecordings } from './replaced-recordings.js';
import { describeAttempt, type Report } from './report.js';
import type { Verdict } from './verdict.js';

/** What the command line prints at the end: the evidence, then the verdict, which is what stays on the screen. */
export function summaryOf({ ending, outcomes, report, next, oldWarnings = [] }: Verdict): string {
  if (!report) return plain(ending.message ?? '');
  const entry =
    (label: string) =>
    (outcome: Outcome): string =>
      `${label} ${outcome.id}\n${indent(evidenceOf(outcome))}`;
  const failures = outcomes.filter(failed);
  const notInEnding = failures.filter((failure) => evidenceOf(failure) !== ending.message);
  const notRun = outcomes.filter(({ status }) => status === 'not-run');
  const unexplained = ending.kind === 'failed' && failures.length === 0 ? notRun : [];
  const tally = [
    `${outcomes.filter(holds).length} passed`,
    `${failures.length} failed`,
    ...(notRun.length > 0 ? [`${notRun.length} not run`] : []),
  ];
  const checkWarnings = outcomes
    .filter(({ id, warning }) => warning && id !== PROOF_ID)
    .map(({ id, warning }) => `WARN ${id}: ${warning}`);
  const runWarnings = report.warnings.filter((each) => !oldWarnings.includes(each)).map((warning) => `WARN ${warning}`);
  const blocks = [
    ...outcomes
      .filter(({ status }) => status === 'advisory')
      .map((each) => entry(each.isFlaky ? 'FLAKY' : 'WARN')(each)),
    firstLines(checkWarnings, 20),
    ...describeReplacedRecordings(report),
    ...groupByCause(notInEnding).map((failure) => entry(failure.status === 'flaky' ? 'FLAKY' : 'FAIL')(failure)),
    firstLines(unexplained.map(entry('SKIP')), 20),
    firstLines(runWarnings, 10),
    oldWarnings.length > 0 && 'The report also has the warnings of earlier cycles.',
    report.notChecked.length > 0 && `Not checked:\n${indent(firstLines(report.notChecked, 30), 2)}`,
    ending.message,
    rejudgeAdvice(report),
    [
      `${HEADLINES[ending.kind].toUpperCase()} ${report.specName}: ${notRun.length === outcomes.length && report.attempts > 0 ? 'the latest files were not checked' : tally.join(', ')}${describeAttempts(report)}, ${duration(report.durationMs)}`,
      ...(report.proof ? [`  proof      ${report.proof.summary}`] : []),
      ...describeComparison(report).map((line, index) => `  ${index === 0 ? 'compared' : '        '}   ${line}`),
      ...(report.history.some(({ provider }) => provider !== 'replay')
        ? [`  usage      ${describeUsage(report.usage)}`]
        : []),
      ...(report.semanticValidation ? [`  contract   ${describeGrading(report.semanticValidation)}`] : []),
      ...report.plugins.map(({ title, summary }) => `  ${title.padEnd(10)} ${summary}`),
      `  workspace  ${report.workspacePath}`,
      ...(report.branch ? [`  branch     ${report.branch}`] : []),
      ...(hasPullRequest(report) ? [`  PR text    ${path.join(report.runDirectory, PULL_REQUEST_FILE)}`] : []),
      `  report     ${path.join(report.runDirectory, next ? HTML_FILE : REPORT_FILE)}`,
      ...(next ? [`  handoff    ${path.join(report.runDirectory, HANDOFF_FILE)}`, `  then run   ${next}`] : []),
    ].join('\n'),
  ];
  return plain(blocks.filter(Boolean).join('\n\n'));
}

function describeAttempts(report: Report): string {
  const { attempts, cycle, increments } = report;
  const parts = [
    increments.length > 1 && `${increments.filter(({ done }) => done).length} of ${increments.length} increments`,
    cycle > 1 && `cycle ${cycle}`,
    attempts > 0 && `attempt ${describeAttempt(report)}`,
  ];
  return parts.map((part) => (part ? `, ${part}` : '')).join('');
}

function describeGrading({ assertions, judgeCalls }: SemanticResult): string {
  const replayed = assertions.filter(({ by }) => by === 'replay').length;
  const looked = assertions.filter(({ onlyLooked }) => onlyLooked).map(({ id }) => id);
  const flag = looked.length > 0 ? `; only looked: ${firstFew(looked, 10)}` : '';
  const toolCalls = assertions.reduce((sum, { effort }) => sum + (effort?.calls ?? 0), 0);
  const calls = count(judgeCalls, 'judge call') + (toolCalls > 0 ? `, ${count(toolCalls, 'tool call')}` : '');
  return `${assertions.length - replayed} judged, ${replayed} replayed, ${calls}${flag}`;
}
