import type { AgentEvent } from '../../agents/agent.js';
import { UNKNOWN_USAGE, type Usage } from '../../model/usage.js';
import type { Spec } from '../../spec/spec.js';
import { usageInBudget } from '../../store/state.js';
import { clip, plain } from '../../system/text.js';
import { capReached } from '../budget.js';
import type { LoopHost } from '../host.js';
import type { Recorder } from '../recorder.js';
import type { Activity } from './activity.js';
import type { Audit } from './audit.js';

const MAX_WARNINGS = 20;

/** Follows a turn's events: it accounts for them, passes them on, and stops the turn at the run's budget. */
export class TurnMonitor {
  usage: Usage = UNKNOWN_USAGE;
  /** The agent's latest message. */
  lastWords = '';
  model: string | undefined;
  readonly warnings = new Set<string>();
  readonly #overBudget = new AbortController();
  readonly #earlier: Usage[];
  readonly #clock = setInterval(() => this.#enforceBudget(), 250);

  constructor(
    private readonly budget: Spec['budget'],
    private readonly recorder: Recorder,
    private readonly host: LoopHost,
    private readonly audit?: Audit,
    private readonly activity?: Activity,
  ) {
    this.#earlier = usageInBudget(recorder.state);
  }

  /** Its reason is the cap that was reached. */
  get overBudget(): AbortSignal {
    return this.#overBudget.signal;
  }

  observe(raw: AgentEvent): void {
    const { recorder, host } = this;
    const event = recorder.redactor.redactValues(raw);
    this.audit?.observe(event);
    this.activity?.observe(event);
    host.onEvent({ type: 'agent', attempt: recorder.attempt, event });
    if (event.type === 'tool-call') recorder.activity(`agent: ${event.name} ${event.command ?? event.paths.join(' ')}`);
    if (event.type === 'text' && event.text.trim())
      recorder.activity(`agent: ${(this.lastWords = clip(plain(event.text).trim(), 1500))}`);
    if (event.type === 'warning' && this.warnings.size < MAX_WARNINGS) this.warnings.add(event.message);
    if (event.type === 'model') this.model = event.model;
    if (event.type === 'usage') {
      this.usage = recorder.turnUsage = event.usage;
      this.#enforceBudget();
    }
  }

  close(): void {
    clearInterval(this.#clock);
  }

  #enforceBudget(): void {
    const cap = capReached(this.budget, [...this.#earlier, this.usage], this.recorder.msInBudget);
    if (cap) this.#overBudget.abort(cap);
  }
}
