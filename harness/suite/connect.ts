import { EventEmitter, once } from 'node:events';
import type { RunnerTask, TestContext } from 'vitest';
import { isShareable } from '../model/attachments.js';
import { AGES, evidenceOf, failed, notRun, outcomeOf, type Outcome } from '../model/check.js';
import { endedEarly, type Verdict } from '../report/verdict.js';
import { messageOf } from '../system/abort.js';
import { RUN_ID, SPEC_ID, type Answer, type HarnessMeta, type Question } from './protocol.js';
import { askForAnswer } from './socket.js';

export interface Suite {
  /** The body of every test: it waits for the outcome whose id is the test's name. The first call starts the run. */
  show(context: TestContext): Promise<void>;
  /** Waits for the run's end, so that what happens after the last selected test cannot go unseen. */
  finish(): Promise<void>;
}

export function connectSuite(provided: string | Answer, specPath: string): Suite {
  const outcomes = new Map<string, Outcome>();
  const news = new EventEmitter();
  let selected: string[] | undefined;
  let compiled: string[] = [];
  let answer: Answer | undefined;
  let hasShownEarly = false;
  let showsAFailure = false;

  function learn(some: Outcome[]): void {
    for (const outcome of some) outcomes.set(outcome.id, outcome);
    showsAFailure = selected!.some((id) => outcomes.has(id) && failed(outcomes.get(id)!));
    news.emit('outcomes');
  }

  async function ask(question: Question): Promise<void> {
    answer = typeof provided === 'string' ? await askForAnswer(provided, question, learn).catch(unanswered) : provided;
    learn('ending' in answer ? [...answer.outcomes, ...ownOutcomes(answer, compiled)] : []);
  }

  async function until(isKnown: () => boolean): Promise<void> {
    const isOver = (): boolean => answer !== undefined;
    while (!isOver() && !isKnown()) await once(news, 'outcomes');
  }

  return {
    async finish(): Promise<void> {
      if (!hasShownEarly) return;
      await until(() => false);
      const run = outcomes.get(RUN_ID)!;
      if (failed(run) && !showsAFailure) throw failure(evidenceOf(run));
    },

    async show({ task, skip, annotate }): Promise<void> {
      if (!selected) {
        const tests = testsIn(task.file);
        compiled = tests.map(({ name }) => name);
        selected = tests.filter(({ mode }) => mode === 'run').map(({ name }) => name);
        void ask({ specPath, selected });
      }
      await until(() => outcomes.has(task.name));
      hasShownEarly ||= !answer;
      if (answer && 'skipped' in answer) return skip(answer.skipped);
      const { trial, leftOut, ending } = answer ?? {};
      if (trial) (task.file.meta as HarnessMeta).trial = trial;
      if (leftOut?.includes(task.name)) return skip('Only a whole cycle checks this, and a save does not.');
      const outcome = outcomes.get(task.name) ?? notRun(task.name, 'the run ended before this check');
      (task.meta as HarnessMeta).outcome = outcome;
      if (outcome.warning) await annotate(outcome.warning, 'warning');
      const isWaiting = outcome.needsApproval && ending?.kind !== 'passed';
      if (outcome.status === 'pass' && !isWaiting) return;
      if (outcome.status === 'advisory') return void (await annotate(evidenceOf(outcome), 'warning'));
      if (outcome.status === 'not-run') {
        // Skips alone exit with 0, so they may stand only beside the failure that caused them; `-t` can hide it.
        if (showsAFailure) return skip(outcome.message);
        throw failure([outcome.message, ending?.message].filter(Boolean).join('\n'));
      }
      for (const attachment of outcome.attachments ?? []) {
        const { name, path } = attachment;
        // Vitest copies an attached file out of the run directory.
        const attached = isShareable(attachment) ? { path } : undefined;
        if (name === 'screenshot' || name === 'trace') await annotate(`${name}: ${path}`, 'notice', attached);
      }
      if (outcome.before) await annotate(AGES[outcome.before], 'notice');
      throw failure(evidenceOf({ ...outcome, before: undefined }));
    },
  };
}

function unanswered(error: unknown): Verdict {
  const remedy = 'Check that TMPDIR is writable and its path short.';
  return endedEarly('infrastructure', `The harness did not answer: ${messageOf(error)}\n${remedy}`);
}

function ownOutcomes({ ending: { kind, message = kind }, outcomes }: Verdict, compiled: string[]): Outcome[] {
  if (kind === 'bad-spec') return [outcomeOf(SPEC_ID, { message }, 0), notRun(RUN_ID, 'the spec has mistakes')];
  const reachedVerdict = kind === 'passed' || kind === 'failed';
  // A guard is planned during the run, and so has no test of its own.
  const unlisted = outcomes.filter((each) => failed(each) && !compiled.includes(each.id));
  const faults = [...(reachedVerdict ? [] : [message]), ...unlisted.map((each) => `${each.id}: ${evidenceOf(each)}`)];
  const defect = faults.length > 0 ? { message: faults.join('\n\n') } : undefined;
  return [outcomeOf(SPEC_ID, undefined, 0), outcomeOf(RUN_ID, defect, 0)];
}

function testsIn(task: RunnerTask): RunnerTask[] {
  return task.type === 'suite' ? task.tasks.flatMap(testsIn) : [task];
}

/** Our own stack frames would only bury the evidence. */
function failure(evidence: string): Error {
  return Object.assign(new Error(evidence), { name: 'CheckFailed', stack: '' });
}
