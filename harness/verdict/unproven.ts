// When checks that all pass, and prove nothing, are still no pass.
import type { Defect, Outcome } from '../model/check.js';
import { NOTES_FILE } from '../model/workspace-layout.js';
import type { Attempt, RunState } from '../store/state.js';
import { firstFew, indent } from '../system/text.js';

export type Objection = Defect & Pick<Outcome, 'beyondRepair'>;

export const PROOF_REQUIRED: Objection = {
  message: 'Every check also passes without the change, so nothing proves it.',
  details: 'Add a test that fails on the original code and passes now, where one of the commands runs it.',
};

/** The turns on the present brief, in this cycle and earlier ones. There is none if the project already had the work. */
export function attemptsOnBrief({ current, incrementRuns }: RunState): Attempt[] {
  return incrementRuns
    .filter(({ started }) => started.digest === current!.started.digest)
    .flatMap(({ attempts }) => attempts);
}

/** Objects unless the tree holds work that a finished turn, or the user, left. */
export function whyUnfinished(state: RunState, hasWork: boolean): Objection | undefined {
  const attempts = attemptsOnBrief(state);
  const isFinished = (attempt: Attempt | undefined): boolean => {
    const since = (attempt ?? attempts[0]!).turn.at;
    return attempt?.turn.ending === 'finished' || state.edits.some(({ by, at }) => by === 'user' && at > since);
  };
  const last = attempts.at(-1)!;
  if (!isFinished(last)) {
    return {
      message: `The agent ${last.turn.summary}, and no check shows that the work is done.`,
      details: 'The checks also pass without the change. Read the brief again, and finish all that it asks for.',
    };
  }
  const author = attempts.findLast(
    ({ turn, rolledBack }) => !rolledBack && turn.files.some((file) => file !== NOTES_FILE),
  );
  if (hasWork && isFinished(author)) return undefined;
  const what = hasWork && author ? 'added nothing to the work of a turn that was cut short' : 'changed nothing';
  return {
    message: `The agent ${what}, and no check shows that the work is done.`,
    details: last.turn.lastWords ? `Its last message was:\n${indent(last.turn.lastWords)}` : 'It left no message.',
    // A run that is continued gives the agent another turn.
    beyondRepair: state.current!.attempts.length > 0,
  };
}

/** The agent is asked for a test once. After that, or with no turn left, it is a person's matter. */
export function unnoticedChange({ current, plan }: RunState, files: string[]): Objection {
  const { attempts, validations } = current!;
  const lastTurnAt = attempts.at(-1)?.turn.at ?? '';
  const wasAsked = validations.some(({ at, validation }) => validation.unnoticed && at <= lastTurnAt);
  return {
    message: `No check runs the changed code: all still pass with ${firstFew(files, 10)} broken on purpose.`,
    details:
      'Add a test that runs this code, where one of the commands runs it. Best is one that fails without the change.',
    beyondRepair: wasAsked || attempts.length >= plan.maxAttempts,
  };
}

export function narrowedCommand(id: string, files: string[]): Objection {
  return {
    message: `${id} passes, but no longer runs the tests that failed: it still passes with ${firstFew(files, 5)} broken on purpose.`,
    details: 'Put back the test runner and what it selects, and make those tests pass.',
  };
}
