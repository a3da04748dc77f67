import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import path from 'node:path';
import { refuseMaskedLines } from '../../job/cli-args.js';
import { planOf } from '../../job/plan.js';
import { UNKNOWN_USAGE } from '../../model/usage.js';
import { TEST_CHANGES_FILE } from '../../model/workspace-layout.js';
import { isInterruption } from '../../store/events.js';
import { haveSameBrief, haveSameChecks } from '../../store/plan.js';
import type { RunState } from '../../store/state.js';
import { readStatus } from '../../store/status-file.js';
import { Abort } from '../../system/abort.js';
import { remove } from '../../system/scratch.js';
import { firstFew } from '../../system/text.js';
import type { Run } from '../context.js';
import { keepEdits } from '../files/user-edits.js';
import type { Recorder } from '../recorder.js';
import { commitTurn, receiptFile } from './turn.js';

function wasInterrupted({ finished }: RunState): boolean {
  return !finished || isInterruption(finished.ending);
}

/**
 * Whether the run has a verdict to give again: it died before it could report it, or it may not go further. A pass that
 * was never reported is checked again, since the agent's code could have written it to the log.
 */
export function hasUnreportedVerdict({ job, recorder: { state, directory } }: Pick<Run, 'job' | 'recorder'>): boolean {
  const wasReported = readStatus(directory)?.finishedAt === state.finished?.at;
  if (wasInterrupted(state)) return false;
  return wasReported ? Boolean(job.isOneCycle) : state.finished?.ending.kind !== 'passed';
}

/** Whether the run's last verdict is about the brief, the checks and the workspace as they now are. */
export async function isUnchanged({ job, recorder, workspace }: Run): Promise<boolean> {
  const { plan, finished } = recorder.state;
  const now = planOf(job, recorder.directory);
  if (now.checksDigest !== plan.checksDigest || !haveSameBrief(now, plan)) return false;
  return (await workspace.snapshot().catch(() => undefined)) === finished?.tree;
}

/** Resumes a stopped run: it goes on with the cycle, begins the next one, or records an approval. */
export async function resume(run: Run): Promise<void> {
  const { job, recorder, workspace } = run;
  const { state } = recorder;
  const isRun = state.plan.mode === 'run' && !state.plan.branch;
  if (!isRun || state.plan.spec !== job.spec.name) {
    const what = isRun ? `a run of "${state.plan.spec}"` : 'a validation';
    throw new Abort('bad-spec', `${recorder.directory} is ${what}, so "${job.spec.name}" cannot continue it.`);
  }
  await workspace.recover();
  if (job.approve) return approve(run);
  refuseMaskedLines(job);

  recorder.record({ type: 'taken-over' });
  settleOpenTurn(recorder);
  await keepEdits(run);
  const plan = planOf(job, recorder.directory);
  if (wasInterrupted(state) && haveSameBrief(plan, state.plan)) {
    recorder.record({ type: 'resumed', ...plan, maxAttempts: job.maxAttemptsAsked ?? state.plan.maxAttempts });
    recorder.note(`resuming cycle ${recorder.cycle}`);
  } else {
    // The new cycle would forget a turn that is paid for.
    if (recorder.state.openTurn?.returned?.ending === 'finished') await commitTurn(run);
    recorder.cycle++;
    recorder.record({ type: 'cycle-started', ...plan });
    recorder.note(`starting cycle ${recorder.cycle}`);
  }
  const kept = new Set(plan.checkIds);
  const dropped = state.plan.checkIds.filter((id) => !kept.has(id));
  if (dropped.length > 0) recorder.warn(`No longer checked from cycle ${recorder.cycle} on: ${firstFew(dropped, 10)}.`);
}

/** Accounts for a turn that a crash cut off. If its agent finished all the same, it is not paid for again. */
export function settleOpenTurn(recorder: Recorder): void {
  const { openTurn } = recorder.state;
  if (!openTurn) return;
  const { provider, model, log } = openTurn.latest;
  if (!openTurn.isAccounted) {
    const usage = readStatus(recorder.directory)?.turnUsage ?? UNKNOWN_USAGE;
    const call = { role: 'generator', provider, model, log, usage, findings: null, interrupted: true } as const;
    recorder.record({ type: 'agent-used', ...call });
  }
  if (openTurn.returned || !existsSync(receiptFile(recorder))) return;
  const summary = 'finished while the run was interrupted';
  recorder.record({ type: 'turn-returned', ending: 'finished', summary, exitCode: 0, durationMs: 0, lastWords: '' });
}

async function approve({ job, host, recorder, workspace }: Run): Promise<void> {
  const { finished, verdict, plan: checked } = recorder.state;
  const refuse = (cause: string, remedy: string): Abort => new Abort('bad-spec', `${cause}\n${remedy}`);
  if (finished?.ending.kind !== 'awaiting-approval' || !verdict?.tree)
    throw refuse(`${recorder.directory} is not waiting for approval.`, '`harness status` says where it stands.');
  if ((await workspace.snapshot()) !== finished.tree) {
    throw refuse(
      'The workspace has changed since its checks passed, and an approval holds for one tree only.',
      `Undo the change, or check it first: harness run --continue ${recorder.directory}`,
    );
  }
  if (!haveSameChecks(checked, planOf(job, recorder.directory))) {
    throw refuse(
      'The spec has a new brief or new checks since the run passed.',
      `Undo the change, or check the work against it: harness run --continue ${recorder.directory}`,
    );
  }
  // A later change to the tests needs a reason of its own.
  await remove(path.join(workspace.folder, TEST_CHANGES_FILE));
  recorder.record({ type: 'taken-over' });
  recorder.record({ type: 'approved', tree: verdict.tree, by: host.env.USER ?? userInfo().username });
}
