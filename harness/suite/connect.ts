import type { RunnerTask, TestContext } from 'vitest';
import { isShareable } from '../model/attachments.js';
import { evidenceOf, failed, notRun, outcomeOf, type Outcome } from '../model/check.js';
import { endedEarly, type Verdict } from '../report/verdict.js';
import { messageOf } from '../system/abort.js';
import { RUN_ID, SPEC_ID, type Answer, type HarnessMeta } from './protocol.js';
import { askForAnswer } from './socket.js';

export interface Suite {
  /** Asks for the spec's verdict. The request is what starts the run. */
  ask(): Promise<void>;
  /** The body of every test: it shows the outcome whose id is the test's name. */
  show(context: TestContext): Promise<void>;
}

export function connectSuite(provided: string | Answer, specPath: string): Suite {
  let answer: Answer = endedEarly('infrastructure', 'The run was never asked for.');
  let outcomes = new Map<string, Outcome>();
  let showsAFailure: boolean | undefined;
  return {
    async ask(): Promise<void> {
      try {
        answer = typeof provided === 'string' ? await askForAnswer(provided, specPath) : provided;
      } catch (error) {
        answer = endedEarly(
          'infrastructure',
          `The harness did not answer: ${messageOf(error)}\nCheck that TMPDIR is writable and its path short.`,
        );
      }
      if ('ending' in answer)
        outcomes = new Map([...answer.outcomes, ...ownOutcomes(answer)].map((outcome) => [outcome.id, outcome]));
    },

    async show({ task, skip, annotate }): Promise<void> {
      if ('skipped' in answer) return skip(answer.skipped);
      if (answer.trial) (task.file.meta as HarnessMeta).trial = answer.trial;
      if (answer.leftOut?.includes(task.name)) return skip('Only a whole cycle checks this, and a save does not.');
      const outcome = outcomes.get(task.name) ?? notRun(task.name, 'the run ended before this check');
      (task.meta as HarnessMeta).outcome = outcome;
      if (outcome.warning) await annotate(outcome.warning, 'warning');
      const isWaiting = outcome.needsApproval && answer.ending.kind !== 'passed';
      if (outcome.status === 'pass' && !isWaiting) return;
      if (outcome.status === 'advisory') return void (await annotate(evidenceOf(outcome), 'warning'));
      if (outcome.status === 'not-run') {
        // Skips alone exit with 0, so they may stand only beside the failure that caused them; `-t` can hide it.
        showsAFailure ??= selectedIds(task.file).some((id) => outcomes.has(id) && failed(outcomes.get(id)!));
        if (showsAFailure) return skip(outcome.message);
        throw failure([outcome.message, answer.ending.message].filter(Boolean).join('\n'));
      }
      for (const attachment of outcome.attachments ?? []) {
        const { name, path } = attachment;
        // Vitest copies an attached file out of the run directory.
        const attached = isShareable(attachment) ? { path } : undefined;
        if (name === 'screenshot' || name === 'trace') await annotate(`${name}: ${path}`, 'notice', attached);
      }
      throw failure(evidenceOf(outcome));
    },
  };
}

function ownOutcomes({ ending: { kind, message = kind } }: Verdict): Outcome[] {
  if (kind === 'bad-spec') return [outcomeOf(SPEC_ID, { message }, 0), notRun(RUN_ID, 'the spec has mistakes')];
  const reachedVerdict = kind === 'passed' || kind === 'failed';
  return [outcomeOf(SPEC_ID, undefined, 0), outcomeOf(RUN_ID, reachedVerdict ? undefined : { message }, 0)];
}

function selectedIds(task: RunnerTask): string[] {
  if (task.type === 'suite') return task.tasks.flatMap(selectedIds);
  return task.mode === 'run' ? [task.name] : [];
}

/** Our own stack frames would only bury the evidence. */
function failure(evidence: string): Error {
  return Object.assign(new Error(evidence), { name: 'CheckFailed', stack: '' });
}
