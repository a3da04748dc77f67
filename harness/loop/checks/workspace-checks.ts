import { failed, holds, idsOf, settle } from '../../model/check.js';
import type { Validation } from '../../model/results.js';
import { describeCoverage } from '../../report/coverage.js';
import type { Changes } from '../../spec/changes.js';
import type { EventBody } from '../../store/events.js';
import type { Redactor } from '../../system/redactor.js';
import { firstFew, oneLine } from '../../system/text.js';
import type { Site } from '../../tiers/tier.js';
import type { Tree } from '../../tiers/tree.js';
import type { CheckContext } from '../context.js';
import { judgeAdapter } from './judge-adapter.js';
import { servicesStartOnSeed } from './seed-services.js';

// What a run's check step and a validation share.

const MAX_EVIDENCE_BYTES = 20_000;

/** What the tiers need in order to check the workspace itself. */
export function siteOf(context: CheckContext, tree: Tree, changes: Changes | undefined, logs: string): Site {
  const { job, recorder, resources } = context;
  const { cache, warm, provisions, wallet } = resources;
  const onStep = (step: string): void => recorder.phase('checking', step);
  const judge = judgeAdapter(context);
  const host = {
    ...resources.hostFor(tree.folder),
    servicesStartOnSeed: (): Promise<boolean> => servicesStartOnSeed(context),
  };
  return {
    ...host,
    spec: job.spec,
    checks: job.checks,
    tree,
    changes,
    logs,
    cache,
    warm,
    provisions,
    wallet,
    tolerate: resources.survey?.tolerate,
    judge,
    keepsPictures: true,
    onStep,
  };
}

/** Evidence comes from the app and the agent: it may hold secrets or control characters, and be of any size. */
export function presentable(validation: Validation, redactor: Redactor): Validation {
  const clean = (text: string): string => redactor.excerpt(text, MAX_EVIDENCE_BYTES);
  const { outcomes, playwrightGate: gate } = validation;
  return {
    ...validation,
    outcomes: outcomes.map(({ secondTry: _secondTry, ...outcome }) => ({
      ...outcome,
      warning: outcome.warning && clean(outcome.warning),
      message: outcome.message && clean(outcome.message),
      details: outcome.details && clean(outcome.details),
      detailsForAgent: outcome.detailsForAgent && clean(outcome.detailsForAgent),
    })),
    playwrightGate: gate && {
      ...gate,
      routes: gate.routes.map((route) => ({ ...route, consoleErrors: route.consoleErrors.map(clean) })),
    },
  };
}

export function recordChecks(
  { job, recorder }: Pick<CheckContext, 'job' | 'recorder'>,
  { validation, ...rest }: Omit<Extract<EventBody, { type: 'checked' }>, 'type'>,
): void {
  const outcomes = settle(job.checks, validation.outcomes);
  const old = idsOf(outcomes.filter(({ status, before }) => status === 'advisory' && before === 'fail'));
  const stillFailing = old.length > 0 ? [`These already fail, so they say little: ${firstFew(old, 10)}.`] : [];
  const unrun = validation.coverage ? describeCoverage(validation.coverage) : [];
  const notChecked = [...unrun, ...job.notChecked, ...stillFailing, ...(validation.notChecked ?? [])];
  const hasUnplannedChecks =
    job.spec.smoke?.routes.some(({ discovered }) => discovered) ||
    job.found.length + recorder.state.guardPasses.length > 0;
  const checkIds = hasUnplannedChecks ? idsOf(job.checks) : undefined;
  recorder.record({ type: 'checked', ...rest, checkIds, validation: { ...validation, outcomes, notChecked } });

  // A later attempt replays the new recording and passes silently, so these warnings must outlast the attempt.
  for (const { id, recording, findings = [] } of validation.semantic?.assertions ?? []) {
    if (recording?.state === 'replaced') recorder.warn(`The recording of ${id} was replaced. The report has the diff.`);
    for (const { summary, blocks } of findings)
      if (!blocks) recorder.warnOnce(`The judge noticed, at ${id}: ${oneLine(summary, 1000)}`);
  }
  const flaky = idsOf(outcomes.filter(({ isFlaky, status }) => isFlaky || status === 'flaky'));
  if (flaky.length > 0) recorder.warn(`Flaky in attempt ${recorder.attempt}: ${firstFew(flaky, 5)}.`);

  const failing = outcomes.filter(failed).map(({ id }) => id);
  const tally = `${outcomes.filter(holds).length} of ${outcomes.length} checks pass`;
  recorder.note(failing.length > 0 ? `${tally}; failing: ${firstFew(failing, 5)}` : tally);
}
