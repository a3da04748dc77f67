// What must be known before checks that nobody wrote can be run: the app's pages, and what already fails.
import { readFileSync } from 'node:fs';
import type { Job } from '../../job/job.js';
import { crawlsPages, withoutServer, withPages } from '../../job/pages.js';
import { failed, FREE, holds, idsOf, type Check, type Outcome } from '../../model/check.js';
import { bestEffort } from '../../system/errors.js';
import { firstFew } from '../../system/text.js';
import { runChecks } from '../../tiers/index.js';
import { crawl, type Crawl, type FoundPage } from '../../tiers/routes/crawl.js';
import { patternOf } from '../../tiers/routes/links.js';
import type { Site } from '../../tiers/tier.js';
import { againstOldFailure, symptomsOf } from '../../verdict/old-failures.js';
import type { CheckContext, Run } from '../context.js';
import { withFreshCheckout, type Checkout } from './fresh-checkout.js';
import type { Survey } from './resources.js';
import type { StartingTree } from './starting-tree.js';

/** Returns undefined if the app could not be served. `run` runs these checks with that hook. */
async function findPages(
  job: Job,
  run: (ids: string[], hook: Pick<Site, 'whileServed'>) => Promise<unknown>,
): Promise<Crawl | undefined> {
  const setUp = job.checks.filter(({ tier, prepares }) => tier === 'routes' && prepares);
  async function crawlOnce(): Promise<Crawl | undefined> {
    let found: Crawl | undefined;
    await run(idsOf(setUp), { whileServed: async (app, context) => void (found = await crawl(app, context)) });
    return found;
  }
  const first = await crawlOnce();
  const mayMove = job.spec.reset && first?.pages.some(({ path }) => patternOf(path) !== path);
  const second = mayMove ? await crawlOnce() : undefined;
  return first && second ? withoutMoved(first, second) : first;
}

/** A reset may give records new ids, and a later visit would then find nothing at the address. */
function withoutMoved({ pages, gaps }: Crawl, again: Crawl): Crawl {
  const moved = pages.filter(({ path, hasLoaded }) => hasLoaded && !again.pages.some((each) => each.path === path));
  const patterns = [...new Set(moved.map(({ path }) => patternOf(path)))];
  return {
    pages: pages.filter((page) => !moved.includes(page)),
    gaps: [...gaps, ...patterns.map((each) => `${each} was only seen to load, since each reset changes its address.`)],
  };
}

function findPagesOn(site: Site, job: Job): Promise<Crawl | undefined> {
  // A server that is already up needs no build, so one that fails must not hide its pages.
  const checks = job.spec.smoke?.server.external ? site.checks.filter(({ isExternal }) => isExternal) : site.checks;
  return findPages(job, (ids, hook) => runChecks({ ...site, ...hook, checks }, ids, FREE));
}

/** For a folder with no earlier state: every page that is found must pass. */
export async function withFoundPages(context: CheckContext, site: Site): Promise<Job> {
  const { job } = context;
  return crawlsPages(job)
    ? announce(context, withPages(job, (await findPagesOn(site, job)) ?? { pages: [], gaps: [] }))
    : job;
}

/** Gives the job the pages of both trees, and has the checks tolerate what already fails on the starting tree. */
export async function survey(run: Run, site: Site, start: StartingTree): Promise<Job> {
  const { job, resources } = run;
  if (!crawlsPages(job) && !job.checks.some(({ mayStillFail }) => mayStillFail)) return job;
  const now = crawlsPages(job) ? await findPagesOn(site, job) : undefined;
  if (!resources.survey || resources.survey.commit !== start.subject.commit) {
    resources.survey = undefined;
    resources.survey = await withFreshCheckout(run, start.subject, 'starting tree', (checkout) =>
      surveyStart(job, now, checkout, start),
    );
  }
  const { before } = resources.survey;
  if (!crawlsPages(job)) return job;
  // A server that the change has added must start.
  if (!now && !before && job.spec.smoke?.discovered === 'old') return withoutServer(job);
  return announce(run, withPages(job, union(now, before)));
}

async function surveyStart(job: Job, now: Crawl | undefined, checkout: Checkout, start: StartingTree): Promise<Survey> {
  const commands = await checkout.check(idsOf(job.checks.filter(({ tier }) => tier === 'commands')));
  // A command that runs again for the server's sake adds to its log.
  const ofCommands = new Map(commands.map((outcome) => [outcome.id, symptomsIn(outcome)]));
  const canServe = crawlsPages(job) && !job.spec.smoke?.server.external;
  const before = canServe ? await findPages(job, (ids, hook) => checkout.check(ids, FREE, hook)) : undefined;
  const { spec, checks } = before ? withPages(job, union(now, before)) : job;
  const routes = checks.filter(({ tier, isExternal }) => tier === 'routes' && !isExternal);
  const visits = before ? await checkout.check(idsOf(routes), FREE, { spec, checks, keepsPictures: true }) : [];
  start.remember([...commands, ...visits], await checkout.written());

  const mayStillFail = new Set(idsOf(checks.filter((check) => isTolerable(check, job))));
  const old = [...commands, ...visits].filter((outcome) => !holds(outcome) && mayStillFail.has(outcome.id));
  const symptoms = new Map(old.map((outcome) => [outcome.id, ofCommands.get(outcome.id) ?? symptomsIn(outcome)]));
  const tolerate = (outcome: Outcome): Outcome =>
    !holds(outcome) && symptoms.has(outcome.id)
      ? againstOldFailure(outcome, symptoms.get(outcome.id)!, symptomsIn(outcome))
      : outcome;
  const pictures = checkout.routes.flatMap(({ name, picture }) => (picture ? { name, picture } : []));
  return { commit: start.subject.commit, before, pictures, tolerate };
}

/** On a branch, so is a written page's old error in the browser. In a run, that error may be the task. */
function isTolerable({ id, mayStillFail, isNew }: Check, { branch }: Job): boolean {
  return !isNew && (mayStillFail ?? (branch !== undefined && /^playwright:route:.*:console$/.test(id)));
}

function symptomsIn(outcome: Outcome): string[] {
  const log = failed(outcome) ? outcome.attachments?.find(({ name }) => name === 'full output')?.path : undefined;
  return symptomsOf(outcome, log && bestEffort(() => readFileSync(log, 'utf8')));
}

/** A page that is no longer linked must still load. One whose address differs between the trees is taken as it is now. */
function union(now: Crawl | undefined, before: Crawl | undefined): Crawl {
  const keyOf = ({ path, as }: FoundPage): string => `${as} ${patternOf(path)}`;
  const old = new Map(before?.pages.map((page) => [keyOf(page), page]));
  const current = (now?.pages ?? []).map((page) => ({ ...page, isNew: old.get(keyOf(page))?.path !== page.path }));
  const unlinked = [...old.values()].filter((page) => !current.some((each) => keyOf(each) === keyOf(page)));
  return { pages: [...current, ...unlinked], gaps: (now ?? before)?.gaps ?? [] };
}

function announce({ recorder }: CheckContext, job: Job): Job {
  const names = job.spec.smoke?.routes.filter(({ discovered }) => discovered).map(({ name }) => name) ?? [];
  recorder.note(`found pages: ${firstFew(names, 30) || 'none'}`);
  return job;
}
