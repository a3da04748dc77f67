import type { Ending } from '../../store/events.js';
import { nextCommand } from '../../report/next-command.js';
import type { Report } from '../../report/report.js';
import type { Verdict } from '../../report/verdict.js';
import type { Run } from '../context.js';
import { snapshot } from '../files/snapshot.js';

export async function conclude(run: Run, ending: Ending): Promise<Verdict> {
  await run.close();
  const tree = run.journal.state.head && (await snapshot(run).catch(() => undefined));
  const report = run.journal.finish(ending, tree);
  // `validate` is meant to be quick, so `harness report` makes its page.
  if (!run.job.validate) {
    const { writeHtmlReport } = await import('../html-report.js');
    await writeHtmlReport(run.directory, run.journal.state, run.redactor).catch(console.error);
  }
  return verdictOf(run, report);
}

export function verdictOf({ wholeJob, journal }: Run, report: Report): Verdict {
  const next = wholeJob.validate ? undefined : nextCommand(journal.state);
  return { ending: report.ending, outcomes: report.checks, report, next };
}
