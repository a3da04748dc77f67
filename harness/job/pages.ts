// The pages that a crawl finds become routes of the job.
import { spendsFunds } from '../model/check.js';
import type { Route } from '../spec/schemas/smoke.js';
import { planTiers } from '../tiers/index.js';
import type { Crawl } from '../tiers/routes/crawl.js';
import type { Job } from './job.js';

export function crawlsPages({ spec: { smoke }, branch, checks }: Job): boolean {
  return (
    smoke !== undefined && smoke.maxPages !== 0 && !spendsFunds(checks) && (smoke.discovered ?? branch) !== undefined
  );
}

/** A page that the spec already has, for that user, keeps the checks that were written for it. */
export function withPages(job: Job, { pages, gaps }: Crawl): Job {
  const smoke = job.spec.smoke!;
  const found = pages
    .map(({ path, as, isNew }): Route => {
      const name = as ? `${path} as ${as}` : path;
      const assertions = { visibleText: [], selectors: [] };
      return {
        name,
        path,
        as,
        assertions,
        ignoreErrors: undefined,
        hidden: false,
        source: smoke.source,
        discovered: isNew ? 'new' : 'old',
      };
    })
    .filter(
      ({ name, path, as }) => !smoke.routes.some((own) => own.name === name || (own.path === path && own.as === as)),
    );
  const spec = { ...job.spec, smoke: { ...smoke, routes: [...smoke.routes, ...found] } };
  const added = planTiers(spec).filter(({ tier, mayStillFail }) => tier === 'routes' && mayStillFail);
  const after = job.checks.findLastIndex(({ tier }) => tier === 'routes') + 1;
  return { ...job, spec, checks: job.checks.toSpliced(after, 0, ...added), notChecked: [...job.notChecked, ...gaps] };
}

/** For a discovered server that starts on neither tree. */
export function withoutServer(job: Job): Job {
  const { command } = job.spec.smoke!.server;
  const gap = `No page was checked: \`${command}\` serves none, on the starting tree or now. It may need a database or an .env file; \`harness init\` writes a recipe in which to name them.`;
  const checks = job.checks.filter(({ tier }) => tier !== 'routes');
  return { ...job, spec: { ...job.spec, smoke: undefined }, checks, notChecked: [...job.notChecked, gap] };
}
