import { failed, idsOf, outcomeOf, PROOF_ID, spendsFunds, type Check, type Outcome } from '../../model/check.js';
import type { Proof, Validation } from '../../model/results.js';
import { NOTES_FILE } from '../../model/workspace-layout.js';
import { proofReportOf, UNPROVEN } from '../../report/proof.js';
import { pathMatcher } from '../../spec/parse/path-pattern.js';
import { idsWith, withBefore } from '../../verdict/comparison.js';
import {
  attemptsOnBrief,
  narrowedCommand,
  PROOF_REQUIRED,
  unnoticedChange,
  whyUnfinished,
  type Objection,
} from '../../verdict/unproven.js';
import { isSourceFile } from '../../workspace/test-setup/file-kinds.js';
import type { Run } from '../context.js';
import { holdsWork } from './agents-work.js';
import { noticesBreak, testsNoLongerRun } from './breakage.js';
import { repeatableChecks } from './free-checks.js';
import type { Subject } from './fresh-checkout.js';
import { commandIds, type StartingTree } from './starting-tree.js';

/** Checks that all pass, and what they can be compared with. */
export interface Passing {
  run: Run;
  subject: Subject;
  start: StartingTree;
  found: Validation;
  haveOriginalTestsHeld: boolean;
}

/** What the checks did before the change, as far as it took to find one that newly passes. */
interface Before {
  outcomes: Outcome[];
  /** Those that were run there with the agent's tests. */
  byNewTests: string[];
}

type Conclusion = Pick<Validation, 'proof' | 'unnoticed'> & { objection?: Objection };

/** Decides whether checks that all pass show that the work was done. */
export async function checkProof(passing: Passing): Promise<Validation> {
  const startedAt = performance.now();
  const { run, start, found } = passing;
  const checks = repeatableChecks(run.job.checks, found);
  const isUnchanged = (await start.changes()).length === 0;
  const before = isUnchanged ? undefined : await checkBefore(passing, checks);
  const { objection, proof = [], unnoticed } = await conclude(passing, checks, before);

  const label = proof.length > 0 ? { message: proofReportOf(proof).summary } : { warning: `Proof: ${UNPROVEN}.` };
  const outcome = { ...outcomeOf(PROOF_ID, objection, performance.now() - startedAt), ...(!objection && label) };
  // A failure that turned out to prove nothing must not be shown as newly passing.
  const comparable = (before?.outcomes ?? []).filter((each) => !failed(each) || idsOf(proof).includes(each.id));
  return { ...found, outcomes: [...withBefore(found.outcomes, comparable), outcome], proof, unnoticed };
}

async function checkBefore(passing: Passing, checks: Check[]): Promise<Before> {
  const { run, start, found, haveOriginalTestsHeld } = passing;
  const hasProof = (outcomes: Outcome[]): boolean => newlyPassing(found, outcomes).length > 0;
  const withNewTests = await start.failingWithNewTests();
  // A command that is new, or was made to pass by changing its own tests, proves nothing.
  const isSameCommand = haveOriginalTestsHeld || (await start.setupChanges()).every(({ kind }) => kind === 'added');
  const changed = idsOf(checks.filter(({ id, isNew }) => commandIds(run).includes(id) && (isNew ?? !isSameCommand)));
  const byNewTests = idsOf(withNewTests);
  const known = (): Outcome[] => [
    ...withNewTests,
    ...start.outcomes.filter(({ id }) => !id.includes(NOTES_FILE) && !changed.includes(id) && !byNewTests.includes(id)),
  ];
  await start.check(checks, () => hasProof(known()));
  return { outcomes: known(), byNewTests };
}

function newlyPassing({ outcomes }: Validation, before: Outcome[]): string[] {
  return idsWith('newly-passes', withBefore(outcomes, before));
}

async function conclude(passing: Passing, checks: Check[], before: Before | undefined): Promise<Conclusion> {
  const { run, subject, start } = passing;
  const { state } = run.recorder;
  const hasWork = before !== undefined && (await holdsWork(run, subject, start, checks));
  const proven = hasWork ? await findProof(passing, before) : {};
  const hasAgentWorked = attemptsOnBrief(state).length > 0;
  if (proven.objection || proven.proof?.length || !(hasAgentWorked || (run.job.branch && hasWork))) return proven;

  const objection =
    (hasAgentWorked ? whyUnfinished(state, hasWork) : undefined) ??
    (run.job.spec.requireProof ? PROOF_REQUIRED : undefined);
  if (objection) return { objection };
  const changed = (await start.changes()).filter(({ kind }) => kind !== 'deleted').map(({ file }) => file);
  const sources = changed.filter(isSourceFile);
  // A check that spends money cannot be tried on broken code, and has run the app.
  const isPaidFor = spendsFunds(run.job.checks);
  if (sources.length === 0 || isPaidFor || (await noticesBreak(run, subject, sources, idsOf(checks)))) return {};
  return { objection: unnoticedChange(state, sources), unnoticed: sources };
}

async function findProof({ run, subject, found }: Passing, { outcomes, byNewTests }: Before): Promise<Conclusion> {
  const { job, recorder } = run;
  const ids = newlyPassing(found, outcomes);
  const mayChange = pathMatcher(job.spec.allowTestChanges ?? []);
  const narrowed = new Set<string>();
  for (const failure of outcomes.filter(({ id }) => ids.includes(id) && commandIds(run).includes(id))) {
    const files = await testsNoLongerRun(run, subject, failure);
    if (files.length === 0) continue;
    if (!found.testChange && !files.every(mayChange)) return { objection: narrowedCommand(failure.id, files) };
    narrowed.add(failure.id);
  }
  const basisOf = (id: string): Proof['basis'] =>
    byNewTests.includes(id) ? 'new-tests-fail-on-original-code' : 'fails-on-starting-tree';
  const proof = ids.filter((id) => !narrowed.has(id)).map((id) => ({ id, basis: basisOf(id) }));
  if (proof.length > 0) return { proof };

  const passed = idsOf(found.outcomes.filter(({ status }) => status === 'pass'));
  const paidFor = job.checks.filter(
    ({ id, provesIncrement }) =>
      provesIncrement && passed.includes(id) && (!job.part || provesIncrement === recorder.increment),
  );
  return { proof: paidFor.map(({ id }) => ({ id, basis: 'paid-transaction' })) };
}
