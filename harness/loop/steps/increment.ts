import type { EventOf } from '../../store/events.js';
import { visibleContract } from '../../workspace/vendor.js';
import type { Run } from '../context.js';
import type { Opening } from '../next-step.js';
import { deliver } from './deliver.js';

export function openIncrement({ job: { spec }, recorder }: Pick<Run, 'job' | 'recorder'>, opening: Opening): void {
  const { increment: number, state } = recorder;
  const { increments } = state.plan;
  const { file, digest, title } = increments[number - 1]!;
  const brief = { prd: spec.prd[0]?.text ?? '', contract: visibleContract(spec) };
  recorder.record({ type: 'increment-started', file, digest, opening, ...brief });
  if (increments.length > 1) recorder.note(`increment ${number} of ${increments.length}: ${title}`);
}

export function acceptIncrement({ recorder }: Pick<Run, 'recorder'>): void {
  const { current, head, verdict, plan } = recorder.state;
  const { file, digest } = current!.started;
  const { testChange, proof } = verdict!.validation;
  // The verdict shows the proof of the last increment only.
  if (proof?.length === 0 && plan.increments.length > 1) recorder.warnOnce(`${file} passed unproven.`);
  recorder.record({ type: 'increment-passed', file, digest, commit: head!, needsApproval: testChange && true });
}

export async function deliverIncrement(run: Run, { file, digest, commit }: EventOf<'increment-passed'>): Promise<void> {
  const { recorder } = run;
  const { started, seeded, plan } = recorder.state;
  const title = plan.increments.find((increment) => increment.file === file)?.title ?? file;
  const isNothingNew = commit === seeded?.baseCommit && started.inProject.includes(digest);
  // A branch for each trial would only clutter the project.
  const to =
    isNothingNew || run.job.trial || run.job.branch ? undefined : await deliver(run, commit, { digest, title });
  recorder.record({ type: 'delivered', digest, commit, to });
  if (to) recorder.note(`delivered on the branch ${to.branch}`);
}
