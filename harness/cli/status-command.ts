import { statusOfRun, type RunStatus } from '../operations/status.js';
import { readMatrix, storedSummary } from '../job/matrix-directory.js';
import { findRun, openRun } from '../store/find-run.js';
import { matrixText } from '../report/matrix-text.js';
import { describeAttempt } from '../report/report.js';
import { describeUsage } from '../model/usage.js';
import { duration, firstFew, oneLine, plain, withRelativePaths } from '../system/text.js';
import type { Flags, status as command } from './commands.js';

export function statusCommand(run: string, { json }: Flags<typeof command>): number {
  const directory = findRun(run);
  const print = <Value>(value: Value, inWords: (value: Value) => string): void =>
    console.log(json ? JSON.stringify(value, null, 2) : withRelativePaths(plain(inWords(value))));
  const matrix = readMatrix(directory);
  if (matrix) print(storedSummary(directory, matrix), matrixText);
  else print(statusOfRun(openRun(directory)), describe);
  return 0;
}

function describe(status: RunStatus): string {
  const { state, pid, heartbeatAt, increments, passing, failing, notRun } = status;
  const heartbeat = heartbeatAt && `last heartbeat ${duration(Math.max(0, Date.now() - Date.parse(heartbeatAt)))} ago`;
  const listed = (ids: string[]): string | null => (ids.length > 0 ? `${ids.length}: ${firstFew(ids, 8)}` : null);
  const rows = {
    run: status.runDirectory,
    process: [pid ? `alive (${pid})` : 'none', (state === 'running' || state === 'died') && heartbeat]
      .filter(Boolean)
      .join(', '),
    activity: status.activity,
    why: status.message && oneLine(status.message, 300),
    attempt: `${describeAttempt(status)}${state === 'running' ? ' checked' : ''}${status.cycle > 1 ? `, cycle ${status.cycle}` : ''}`,
    increments:
      increments.length > 1 ? `${increments.filter(({ done }) => done).length} of ${increments.length} built` : null,
    passing: listed(passing),
    failing: listed(failing),
    'not run': listed(notRun),
    usage: describeUsage(status.usage),
    next: status.next,
    'then run': status.command,
  };
  const lines = Object.entries(rows).flatMap(([label, value]) => (value ? [`  ${label.padEnd(10)} ${value}`] : []));
  return [`${status.specName}: ${state}`, ...lines].join('\n');
}
