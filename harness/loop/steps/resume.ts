import { existsSync, mkdirSync } from 'node:fs';
import { userInfo } from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isInterruption } from '../../store/events.js';
import type { RunState } from '../../store/state.js';
import { UNKNOWN_USAGE } from '../../model/usage.js';
import { TEST_CHANGES_FILE } from '../../model/workspace-layout.js';
import { Abort } from '../../system/abort.js';
import { remove } from '../../system/scratch.js';
import { firstFew } from '../../system/text.js';
import { keepEdits } from '../files/user-edits.js';
import { planOf } from '../../job/plan.js';
import { putWorkspaceBack } from '../../job/run-directory.js';
import type { Run } from '../context.js';
import { refuseMaskedLines } from '../../job/cli-args.js';
import { readStatus } from '../../store/status-file.js';
import { snapshot } from '../files/snapshot.js';
import { commitTurn, receiptFile } from './turn.js';

function wasInterrupted({ finished }: RunState): boolean {
  return !finished || isInterruption(finished.ending);
}

/**
 * Whether the run has a verdict to give again: it died before it could tell it, or it may not go further. A pass that
 * was never told is checked again, since the agent's code could have written it to the log.
 */
export function owesItsVerdict({ journal: { state }, directory, wholeJob }: Run): boolean {
  const wasTold = readStatus(directory)?.finishedAt === state.finished?.at;
  if (wasInterrupted(state)) return false;
  return wasTold ? Boolean(wholeJob.isOneCycle) : state.finished?.ending.kind !== 'passed';
}

/** Whether the run's last verdict is about the brief, the checks and the workspace as they now are. */
export async function isAsItWasLeft(run: Run): Promise<boolean> {
  const { plan, finished } = run.journal.state;
  const { checksDigest, increments } = planOf(run);
  if (checksDigest !== plan.checksDigest || !isDeepStrictEqual(increments, plan.increments)) return false;
  return (await snapshot(run).catch(() => undefined)) === finished?.tree;
}

/** Takes up a run that lay still: it resumes the cycle, begins the next one, or records an approval. */
export async function takeOver(run: Run): Promise<void> {
  const { journal, wholeJob: job } = run;
  const { state } = journal;
  if (state.plan.mode !== 'run' || state.plan.spec !== job.spec.name) {
    const what = state.plan.mode === 'run' ? `a run of "${state.plan.spec}"` : 'a validation';
    throw new Abort('bad-spec', `${run.directory} is ${what}, so "${job.spec.name}" cannot continue it.`);
  }
  await mendWorkspace(run);
  if (job.approve) return approve(run);
  refuseMaskedLines(job);

  journal.record({ type: 'taken-over' });
  settleOpenTurn(run);
  await keepEdits(run);
  const plan = planOf(run);
  if (wasInterrupted(state) && isDeepStrictEqual(plan.increments, state.plan.increments)) {
    journal.record({ type: 'resumed', ...plan, maxAttempts: job.maxAttemptsAsked ?? state.plan.maxAttempts });
    journal.note(`resuming cycle ${journal.cycle}`);
  } else {
    // The new cycle would forget a turn that is paid for.
    if (journal.state.openTurn?.returned?.ending === 'finished') await commitTurn(run);
    journal.cycle++;
    journal.record({ type: 'cycle-started', ...plan });
    journal.note(`starting cycle ${journal.cycle}`);
  }
  const kept = new Set(plan.checkIds);
  const dropped = state.plan.checkIds.filter((id) => !kept.has(id));
  if (dropped.length > 0) journal.warn(`No longer checked from cycle ${journal.cycle} on: ${firstFew(dropped, 10)}.`);
}

/** Undoes whatever a process that died was in the middle of. */
export async function mendWorkspace({ journal, directory, workspace, history }: Run): Promise<void> {
  putWorkspaceBack(directory);
  const { head } = journal.state;
  if (!head) return;
  const isGone = !existsSync(workspace);
  mkdirSync(workspace, { recursive: true });
  await history.recover(head);
  if (isGone) await history.export(head, workspace);
}

/** Accounts for a turn that a crash cut off. If its agent finished all the same, it is not paid for again. */
export function settleOpenTurn(run: Run): void {
  const { journal } = run;
  const { openTurn } = journal.state;
  if (!openTurn) return;
  const { provider, model, log } = openTurn.latest;
  if (!openTurn.isAccounted) {
    const usage = readStatus(run.directory)?.turnUsage ?? UNKNOWN_USAGE;
    const call = { role: 'generator', provider, model, log, usage, findings: null, interrupted: true } as const;
    journal.record({ type: 'agent-used', ...call });
  }
  if (openTurn.returned || !existsSync(receiptFile(run))) return;
  const summary = 'finished while the run was interrupted';
  journal.record({ type: 'turn-returned', ending: 'finished', summary, exitCode: 0, durationMs: 0, lastWords: '' });
}

async function approve(run: Run): Promise<void> {
  const { finished, verdict, plan: checked } = run.journal.state;
  const refuse = (cause: string, remedy: string): Abort => new Abort('bad-spec', `${cause}\n${remedy}`);
  if (finished?.ending.kind !== 'awaiting-approval' || !verdict?.tree)
    throw refuse(`${run.directory} is not waiting for approval.`, '`harness status` says where it stands.');
  if ((await snapshot(run)) !== finished.tree) {
    throw refuse(
      'The workspace has changed since its checks passed, and an approval holds for one tree only.',
      `Undo the change, or check it first: harness run --continue ${run.directory}`,
    );
  }
  if (planOf(run).checksDigest !== checked.checksDigest) {
    throw refuse(
      'The spec has a new brief or new checks since the run passed.',
      `Undo the change, or check the work against it: harness run --continue ${run.directory}`,
    );
  }
  // A later change to the tests needs a reason of its own.
  await remove(path.join(run.workspace, TEST_CHANGES_FILE));
  run.journal.record({ type: 'taken-over' });
  run.journal.record({ type: 'approved', tree: verdict.tree, by: run.surroundings.env.USER ?? userInfo().username });
}
