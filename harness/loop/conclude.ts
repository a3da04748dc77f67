import type { Ending } from '../report/events.js';
import { nextCommand } from '../report/next-command.js';
import type { Report } from '../report/report.js';
import type { Verdict } from '../report/verdict.js';
import type { Run } from './run.js';
import { snapshot } from './survey.js';

export async function conclude(run: Run, ending: Ending): Promise<Verdict> {
  await run.close();
  const tree = run.journal.state.head && (await snapshot(run).catch(() => undefined));
  return verdictOf(run, run.journal.finish(ending, tree));
}

export function verdictOf({ wholeJob, journal }: Run, report: Report): Verdict {
  const next = wholeJob.validate ? undefined : nextCommand(journal.state);
  return { ending: report.ending, outcomes: report.checks, report, next };
}
