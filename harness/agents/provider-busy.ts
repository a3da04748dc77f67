import { Abort } from '../system/abort.js';
import type { AgentSession } from './agent.js';

/** The model's provider is overloaded, down or rate-limiting. It is an abort only for a caller that does not wait. */
export class ProviderBusy extends Abort {
  /** The conversation to resume. */
  session?: AgentSession;

  constructor(
    readonly reason: 'rate-limit' | 'outage',
    title: string,
    evidence: string,
  ) {
    const cause =
      reason === 'outage' ? `${title}'s provider is down or overloaded.` : `${title} is being rate-limited.`;
    super('infrastructure', `${cause}\nWait, then resume with --continue.\n\n${evidence}`.trim());
  }
}
