import { count } from '../../system/text.js';
import type { Run } from '../context.js';

export function escalate({ job: { spec }, recorder }: Pick<Run, 'job' | 'recorder'>): void {
  const { generator } = spec.escalation;
  const stalled = `${count(recorder.state.plan.policy.escalation?.after ?? 0, 'attempt')} in a row made no progress`;
  recorder.record({ type: 'escalated', provider: generator?.provider, model: generator?.model });
  recorder.warn(
    generator
      ? `${stalled}, so the stronger agent takes over.`
      : `${stalled}. To act on that, name "escalation.generator" or pass --stop-on-escalation.`,
  );
}
