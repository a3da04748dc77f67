import type { AgentEvent } from '../../agents/agent.js';
import { msInBudget, usageInBudget } from '../../store/state.js';
import { UNKNOWN_USAGE, type Usage } from '../../model/usage.js';
import { clip, plain } from '../../system/text.js';
import type { Activity } from './activity.js';
import type { Audit } from './audit.js';
import { capReached } from '../budget.js';
import type { Run } from '../context.js';

const MAX_WARNINGS = 20;

/** Follows a turn's events: it accounts for them, passes them on, and stops the turn at the run's budget. */
export class TurnWatch {
  usage: Usage = UNKNOWN_USAGE;
  /** The agent's latest message. */
  lastWords = '';
  model: string | undefined;
  readonly warnings = new Set<string>();
  readonly #overBudget = new AbortController();
  readonly #earlier: Usage[];
  readonly #startedAt: number;
  readonly #clock = setInterval(() => this.#enforceBudget(), 250);

  constructor(
    private readonly run: Run,
    private readonly audit?: Audit,
    private readonly activity?: Activity,
  ) {
    const { state } = run.journal;
    this.#earlier = usageInBudget(state);
    this.#startedAt = Date.now() - msInBudget(state, Date.now());
  }

  /** Its reason is the cap that was reached. */
  get overBudget(): AbortSignal {
    return this.#overBudget.signal;
  }

  observe(raw: AgentEvent): void {
    const { journal, redactor, surroundings } = this.run;
    const event = redactor.redactValues(raw);
    this.audit?.observe(event);
    this.activity?.observe(event);
    surroundings.onEvent({ type: 'agent', attempt: journal.attempt, event });
    if (event.type === 'tool-call') journal.activity(`${event.name} ${event.command ?? event.paths.join(' ')}`);
    if (event.type === 'text' && event.text.trim())
      journal.activity((this.lastWords = clip(plain(event.text).trim(), 1500)));
    if (event.type === 'warning' && this.warnings.size < MAX_WARNINGS) this.warnings.add(event.message);
    if (event.type === 'model') this.model = event.model;
    if (event.type === 'usage') {
      this.usage = journal.turnUsage = event.usage;
      this.#enforceBudget();
    }
  }

  close(): void {
    clearInterval(this.#clock);
  }

  #enforceBudget(): void {
    const cap = capReached(this.run.spec.budget, [...this.#earlier, this.usage], Date.now() - this.#startedAt);
    if (cap) this.#overBudget.abort(cap);
  }
}
