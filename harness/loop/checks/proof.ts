import path from 'node:path';
import { checkId, outcomeOf, PROOF_ID, type Defect, type Outcome } from '../../model/check.js';
import type { Proof } from '../../model/results.js';
import { NOTES_FILE } from '../../model/workspace-layout.js';
import { proofReportOf, UNPROVEN } from '../../report/proof.js';
import type { Change } from '../../spec/changes.js';
import type { Spec } from '../../spec/spec.js';
import type { Attempt, RunState } from '../../store/state.js';
import { indent } from '../../system/text.js';
import { isLockfile } from '../../tiers/commands/footprint.js';
import type { Run } from '../context.js';
import type { StartingTree } from './starting-tree.js';

/** Decides whether checks that all pass show that the work was done. */
export async function checkProof(
  run: Pick<Run, 'job' | 'recorder'>,
  start: StartingTree,
  outcomes: Outcome[],
  haveOriginalTestsHeld = false,
): Promise<{ outcome: Outcome; proof: Proof[] }> {
  const startedAt = performance.now();
  const hasChanged = hasWork(await start.changes(), run.job.spec);
  const proof = await findProof(run, start, { outcomes, hasChanged, haveOriginalTestsHeld });
  const defect =
    proof.length > 0 ? undefined : whyUnprovenFails(run.recorder.state, hasChanged, run.job.spec.requireProof);
  const outcome = outcomeOf(PROOF_ID, defect, performance.now() - startedAt);
  if (defect) return { outcome, proof };
  const label = proof.length > 0 ? { message: proofReportOf(proof).summary } : { warning: `Proof: ${UNPROVEN}.` };
  return { outcome: { ...outcome, ...label }, proof };
}

/** An agent that only looks around still writes notes and logs, and its install may write a lockfile. */
function hasWork(changes: Change[], { prd }: Spec): boolean {
  const isAboutPackages = prd.some(({ text }) => /\b(lock|dependenc|upgrad|bump|audit|vulnerab)/i.test(text));
  const isByProduct = ({ file, kind }: Change): boolean =>
    isLockfile(path.basename(file))
      ? !isAboutPackages
      : file === NOTES_FILE || (kind === 'added' && file.endsWith('.log'));
  return !changes.every(isByProduct);
}

/** Tries the cheapest source first, and stops at the first that gives proof. */
async function findProof(
  { job: { spec, part }, recorder }: Pick<Run, 'job' | 'recorder'>,
  start: StartingTree,
  known: { outcomes: Outcome[]; hasChanged: boolean; haveOriginalTestsHeld: boolean },
): Promise<Proof[]> {
  const asserted = (spec.contract?.assertions ?? [])
    .filter(({ increment }) => !part || increment === recorder.increment)
    .map(({ id }) => checkId('semantic', id));
  const failingChecks = async (): Promise<string[]> => {
    // A command that was made to pass by changing its own tests proves nothing.
    const isComparable =
      known.haveOriginalTestsHeld || (await start.setupChanges()).every((each) => each.kind === 'added');
    const commands = spec.commands.map(({ name }) => checkId('command', name));
    return start.failingChecks((id) => isComparable || !commands.includes(id));
  };
  const sources: [Proof['basis'], () => Promise<string[]>][] = [
    ['contract-assertion', () => Promise.resolve(asserted)],
    ['fails-on-starting-tree', () => start.failingFileChecks()],
    ['new-tests-fail-on-original-code', () => start.failingWithNewTests()],
    ['fails-on-starting-tree', failingChecks],
  ];
  const passing = new Set(known.outcomes.filter(({ status }) => status === 'pass').map(({ id }) => id));
  for (const [basis, find] of known.hasChanged ? sources : sources.slice(0, 1)) {
    const ids = (await find()).filter((id) => passing.has(id));
    if (ids.length > 0) return ids.map((id) => ({ id, basis }));
  }
  return [];
}

function whyUnprovenFails(
  { current, incrementRuns, edits }: RunState,
  hasChanged: boolean,
  requiresProof = false,
): (Defect & Pick<Outcome, 'beyondRepair'>) | undefined {
  const attempts = incrementRuns
    .filter(({ started }) => started.digest === current!.started.digest)
    .flatMap((each) => each.attempts);
  const last = attempts.at(-1);
  // The project already had this increment.
  if (!last) return undefined;
  const isAfter = (attempt: Attempt | undefined): boolean =>
    edits.some(({ by, at }) => by === 'user' && at > (attempt ?? attempts[0]!).turn.at);
  if (last.turn.ending !== 'finished' && !isAfter(last)) {
    return {
      message: `The agent ${last.turn.summary}, and no check shows that the work is done.`,
      details: 'The checks also pass without the change. Read the brief again, and finish all that it asks for.',
    };
  }
  const author = attempts.findLast(
    ({ turn, rolledBack }) => !rolledBack && turn.files.some((file) => file !== NOTES_FILE),
  );
  if (!hasChanged || (author?.turn.ending !== 'finished' && !isAfter(author))) {
    const what = hasChanged && author ? 'added nothing to the work of a turn that was cut short' : 'changed nothing';
    return {
      message: `The agent ${what}, and no check shows that the work is done.`,
      details: last.turn.lastWords ? `Its last message was:\n${indent(last.turn.lastWords)}` : 'It left no message.',
      // A run that is continued gives the agent another turn.
      beyondRepair: current!.attempts.length > 0,
    };
  }
  if (!requiresProof) return undefined;
  return {
    message: 'Every check also passes without the change, so nothing proves it.',
    details: 'Add a test that fails on the original code and passes now, where one of the commands runs it.',
  };
}
