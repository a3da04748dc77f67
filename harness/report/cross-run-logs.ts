import path from 'node:path';
import { failed, holds } from '../model/check.js';
import { firstLines } from '../system/text.js';
import { FORMAT_VERSION, type RunEvent } from '../store/events.js';
import { literal } from './markdown.js';
import { describeAttempt, type Report } from './report.js';
import { attemptsSpent, type RunState } from '../store/state.js';

export const HTML_FILE = 'report.html';
export const REPORT_FILE = 'reports/report.json';

/** An event's line in `harness.log.jsonl`, under the names that hedera-harness's users already parse. */
export function logEntryOf(event: RunEvent, state: RunState): object | undefined {
  const fields = fieldsOf(event, state);
  const { runDirectory } = state.plan;
  return (
    fields && { formatVersion: FORMAT_VERSION, timestamp: event.at, specName: event.spec, runDirectory, ...fields }
  );
}

function fieldsOf(event: RunEvent, state: RunState): object | undefined {
  const { attempt } = event;
  switch (event.type) {
    case 'run-started':
      return { type: 'run_started' };
    case 'cycle-started':
    case 'resumed':
      return { type: 'run_continued', cycle: event.cycle };
    case 'seeded':
      return { type: 'workspace_seeded', seedCommitSha: event.commit, workspacePath: state.plan.workspace };
    case 'turn-started':
      return {
        type: state.current?.attempts.length === 0 ? 'generator_started' : 'repair_started',
        attempt,
        promptPath: event.promptFile,
      };
    case 'turn-finished': {
      const { exitCode, durationMs, commit: commitSha } = event;
      const timedOut = event.ending === 'stopped';
      return { type: 'generator_finished', attempt, exitCode, durationMs, timedOut, commitSha };
    }
    case 'checked': {
      const { outcomes } = event.validation;
      const findingCount = outcomes.filter(failed).length;
      return { type: 'validation_finished', attempt, passed: outcomes.every(holds), findingCount };
    }
    case 'run-finished': {
      const { kind } = event.ending;
      const reportPath = path.join(state.plan.runDirectory, REPORT_FILE);
      const attempts = attemptsSpent(state);
      return { type: 'run_finished', passed: kind === 'passed', ending: kind, attempts, reportPath };
    }
    default:
      return undefined;
  }
}

/** A finished run's section in `harness-notes.md`. */
export function notesOf(report: Report): string {
  const findings = report.validation.findings.map(({ id }) => `- Failing: ${literal(id)}`);
  const lines = [
    `## ${report.finishedAt} ${literal(report.specName)}: ${report.ending.kind}`,
    '',
    `- Attempts: ${describeAttempt(report)}`,
    `- Run: ${literal(report.runDirectory)}`,
    ...(report.ending.message ? [`- Why: ${literal(report.ending.message)}`] : []),
    ...(findings.length > 0 ? [firstLines(findings, 20)] : []),
  ];
  return `${lines.join('\n')}\n\n`;
}
