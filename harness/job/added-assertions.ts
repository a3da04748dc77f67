// Assertions that are not in the spec's contract: the project's journeys, and those of a run's guard pass.
import { idsOf, isFinalCheck } from '../model/check.js';
import type { Problem } from '../spec/parse/problems.js';
import { journeyOf, loadJourneys } from '../spec/resources/journeys.js';
import { hasJudge, loadRecordings } from '../spec/resources/recordings.js';
import { contractSchema, type Assertion } from '../spec/schemas/contract.js';
import { sourceOfKey } from '../spec/spec.js';
import { guardsOf, type RunState } from '../store/state.js';
import { firstFew } from '../system/text.js';
import { planTiers } from '../tiers/index.js';
import { semanticId } from '../tiers/judge/outcome.js';
import { replayable } from '../tiers/judge/replayable.js';
import type { Job } from './job.js';

/** With no judge, the planner is the judge. With neither, recordings are only replayed. */
export function withAssertions(job: Job, assertions: Assertion[]): Job {
  const own = job.spec.contract ?? { ...contractSchema({}).parse({}), assertions: [], file: job.spec.file };
  const added = assertions.filter(({ id }) => !own.assertions.some((each) => each.id === id));
  if (added.length === 0) return job;
  const judge = hasJudge(job.spec) ? job.spec.validator : job.spec.planner;
  const contract = { ...own, assertions: [...own.assertions, ...added] };
  const spec = { ...job.spec, contract, validator: judge ?? job.spec.generator };
  const planned = planTiers(spec).filter(({ id }) => added.some((each) => semanticId(each) === id));
  const checks = [
    ...job.checks.filter((check) => !isFinalCheck(check)),
    ...planned,
    ...job.checks.filter(isFinalCheck),
  ];
  return { ...job, spec, checks, judging: judge ? job.judging : 'frozen' };
}

export function withJourneys(job: Job, problems: Problem[]): Job {
  const { journeys, unfit } = loadJourneys(job.spec, problems);
  if (journeys.length + unfit.length === 0) return job;
  const whole = withAssertions(job, journeys);
  const recordings = loadRecordings(whole.spec, problems, journeys);
  const replayed = idsOf(replayable(whole.checks, whole.spec, recordings));
  const unrecorded = journeys.filter((each) => !replayed.includes(semanticId(each)));
  const gaps = [
    ...gap('These journeys need a server, a user or a "reset" that this spec lacks', unfit),
    ...gap('These journeys have no recording for their present text', idsOf(unrecorded)),
  ];
  const recorded = journeys.filter((each) => !unrecorded.includes(each));
  return {
    ...withAssertions(job, recorded),
    recordings: [...job.recordings, ...recordings],
    notChecked: [...job.notChecked, ...gaps],
  };
}

export function withGuards(job: Job, state: RunState): Job {
  const source = sourceOfKey(job.spec, 'planner');
  return withAssertions(
    job,
    guardsOf(state).map((guard) => journeyOf(guard.id, guard, source)),
  );
}

function gap(cause: string, ids: string[]): string[] {
  return ids.length > 0 ? [`${cause}: ${firstFew(ids, 10)}.`] : [];
}
