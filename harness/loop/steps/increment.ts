import path from 'node:path';
import type { EventOf } from '../../store/events.js';
import { holds } from '../../model/check.js';
import { count, firstFew } from '../../system/text.js';
import { removeWithEmptyParents } from '../../system/scratch.js';
import { visibleContract } from '../../workspace/vendor.js';
import { deliver } from './deliver.js';
import type { Opening } from '../next-step.js';
import { roundBefore } from '../stall-detection.js';
import type { Run } from '../context.js';

export function openIncrement(run: Run, number: number, opening: Opening): void {
  const { journal, redactor } = run;
  const { increments } = journal.state.plan;
  const { file, digest, title } = increments[number - 1]!;
  journal.increment = number;
  const brief = { prd: run.spec.prd[0]?.text ?? '', contract: visibleContract(run.spec) };
  journal.record({ type: 'increment-started', file, digest, opening, ...redactor.redactValues(brief) });
  if (increments.length > 1) journal.note(`increment ${number} of ${increments.length}: ${title}`);
}

export function acceptIncrement({ journal }: Run): void {
  const { leg, head, verdict, plan } = journal.state;
  const { file, digest } = leg!.started;
  const { testChange, proof } = verdict!.validation;
  // The verdict shows the proof of the last increment only.
  if (proof?.length === 0 && plan.increments.length > 1) journal.warnOnce(`${file} passed unproven.`);
  journal.record({ type: 'increment-passed', file, digest, commit: head!, needsApproval: testChange && true });
}

export async function deliverIncrement(run: Run, { file, digest, commit }: EventOf<'increment-passed'>): Promise<void> {
  const { journal } = run;
  const { started, seeded, plan } = journal.state;
  const title = plan.increments.find((increment) => increment.file === file)?.title ?? file;
  const isNothingNew = commit === seeded?.baseCommit && started.inProject.includes(digest);
  // A branch for each trial would only clutter the project.
  const to = isNothingNew || run.job.trial ? undefined : await deliver(run, commit, { digest, title });
  journal.record({ type: 'delivered', digest, commit, to });
  if (to) journal.note(`delivered on the branch ${to.branch}`);
}

/** The way back is a commit of its own, so the discarded one stays in the history. */
export async function rollBack({ journal, history, workspace }: Run, to: string): Promise<void> {
  const { leg, verdict, head } = journal.state;
  const discarded = head!;
  const passing = new Set(verdict?.validation.outcomes.filter(holds).map(({ id }) => id));
  const broke = (roundBefore(leg!, verdict)?.validation.outcomes ?? [])
    .filter((outcome) => holds(outcome) && !passing.has(outcome.id))
    .map(({ id }) => id);
  const changes = await history.changes(to, discarded);
  for (const { file } of changes) await removeWithEmptyParents(workspace, path.join(workspace, file));
  await history.restore(
    to,
    changes.filter(({ kind }) => kind !== 'added').map(({ file }) => file),
  );
  const commit = await history.commit(await history.treeOf(to), `Roll back attempt ${journal.attempt}`);
  journal.record({ type: 'rolled-back', commit, discarded, broke });
  await history.lendTo(workspace);
  journal.warn(
    `Attempt ${journal.attempt} was rolled back, since it cost ${firstFew(broke, 5)}. Its commit is ${discarded.slice(0, 12)}.`,
  );
}

export function escalate({ journal, spec }: Run): void {
  const { generator } = spec.escalation;
  const stalled = `${count(journal.state.plan.policy.escalation?.after ?? 0, 'attempt')} in a row made no progress`;
  journal.record({ type: 'escalated', provider: generator?.provider, model: generator?.model });
  journal.warn(
    generator
      ? `${stalled}, so the stronger agent takes over.`
      : `${stalled}. To act on that, name "escalation.generator" or pass --stop-on-escalation.`,
  );
}
