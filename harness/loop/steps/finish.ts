import type { Report } from '../../report/report.js';
import { nextCommand } from '../../report/next-command.js';
import type { Verdict } from '../../report/verdict.js';
import type { Ending } from '../../store/events.js';
import { warningsOfCycle } from '../../store/state.js';
import { Abort } from '../../system/abort.js';
import { withFileLimit } from '../../system/file-limit.js';
import { machineLimitIn } from '../../system/machine-limits.js';
import { temporaryFolder } from '../../system/scratch.js';
import type { Run } from '../context.js';

export function endingOf(error: unknown, directory: string): Ending {
  const abort = error instanceof Abort ? error : machineLimitIn(String(error), [directory, temporaryFolder()]);
  if (abort?.code === 'infrastructure') return { kind: abort.code, message: withFileLimit(abort.message) };
  if (abort) return { kind: abort.code, message: abort.message };
  // The stack goes to the loop's own log, not to the user's terminal.
  console.error(error);
  return {
    kind: 'infrastructure',
    message: withFileLimit(
      `The harness met an error of its own: ${String(error)}\nThe run's logs/harness.log has the details.`,
    ),
  };
}

export async function release({ agents, resources }: Pick<Run, 'agents' | 'resources'>): Promise<void> {
  await Promise.allSettled([resources.close(), agents.close()]);
}

/** Records the ending, and writes the reports. */
export async function finish(
  { recorder, workspace }: Pick<Run, 'recorder' | 'workspace'>,
  ending: Ending,
): Promise<Verdict> {
  const tree = recorder.state.head && (await workspace.snapshot().catch(() => undefined));
  const report = recorder.finish(ending, tree);
  const { writeHtmlReport } = await import('../html-report.js');
  await writeHtmlReport(recorder.directory, recorder.state, recorder.redactor).catch(console.error);
  const { state } = recorder;
  const current = warningsOfCycle(state);
  const oldWarnings = state.warnings.map(({ message }) => message).filter((each) => !current.includes(each));
  return { ...verdictOf(report, nextCommand(state)), oldWarnings };
}

export function verdictOf(report: Report, next?: Verdict['next']): Verdict {
  return { ending: report.ending, outcomes: report.checks, report, next };
}
