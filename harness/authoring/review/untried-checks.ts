import { planFinalChecks } from '../../job/final-checks.js';
import type { Job } from '../../job/job.js';
import { freeJob } from '../../job/watch-job.js';
import type { Check } from '../../model/check.js';

/** The checks that no experiment can run: they need a judge, a real ledger, or an agent's change. */
export function untriedChecks(job: Job): Check[] {
  const tried = new Set(freeJob(job, '').checks.map(({ id }) => id));
  const final = new Set(planFinalChecks(job.spec).map(({ id }) => id));
  return job.checks.filter(({ id }) => !tried.has(id) && !final.has(id));
}

/** Of those, the ones that look at what the app does, and so could notice what the others miss. */
export function untriedBehaviourChecks(job: Job): Check[] {
  return untriedChecks(job).filter(({ tier }) => tier !== 'static');
}
