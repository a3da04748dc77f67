import { UNKNOWN_USAGE, type Usage } from '../../model/usage.js';
import { oneLine } from '../../system/text.js';
import type { Turn } from '../agent.js';
import { refusalOf } from './refusal.js';
import type { StreamEvent, Failure } from './stream.js';

/** The first 401 may only be an expired token, which the CLI then renews. */
const LOGIN_TRIES = 2;

/** Forwards a stream's events, and keeps what decides how the turn ended. */
export class Transcript {
  sessionId?: string;
  totals?: Usage;
  /** Whether the model has said or done anything. */
  answered = false;
  /** The final event, unless the agent continued after it. */
  end?: { failure?: Failure };
  /** The failed calls since the model last answered. */
  retries: Failure[] = [];
  readonly #warned = new Set<string>();
  #pieces = '';

  constructor(private readonly turn: Pick<Turn, 'onEvent'>) {}

  get loginRefused(): boolean {
    return this.retries.filter((failure) => refusalOf(failure) === 'login').length >= LOGIN_TRIES;
  }

  add(event: StreamEvent): void {
    if (event.type !== 'text-piece') this.flush();
    switch (event.type) {
      case 'session':
        this.sessionId = event.id;
        if (event.model) this.turn.onEvent({ type: 'model', model: oneLine(event.model, 200) });
        return;
      case 'totals':
        this.totals = event.totals;
        return;
      case 'end':
        this.end = { failure: event.failure };
        return;
      case 'retry':
        if (this.retries.push(event.failure) === 1) this.#warn(`A call to the model failed: ${event.failure.message}`);
        return;
      case 'warning':
        return this.#warn(event.message);
      case 'usage':
        return this.turn.onEvent({
          type: 'usage',
          usage: this.answered ? withoutFalseZeros(event.usage) : event.usage,
        });
      default:
        this.answered = true;
        this.end = undefined;
        this.retries = [];
        if (event.type === 'text-piece') this.#pieces += event.text;
        else this.turn.onEvent(event);
    }
  }

  /** Emits the pieces as one event, so that a secret which spans two of them is seen whole when it is redacted. */
  flush(): void {
    if (this.#pieces) this.turn.onEvent({ type: 'text', text: this.#pieces });
    this.#pieces = '';
  }

  #warn(text: string): void {
    const message = oneLine(text, 500);
    if (!this.#warned.has(message)) this.turn.onEvent({ type: 'warning', message });
    this.#warned.add(message);
  }
}

/** A CLI prints 0 for the tokens that its provider did not count, and for the cost of a model that it cannot price. */
function withoutFalseZeros(usage: Usage): Usage {
  return { ...(usage.inputTokens === 0 ? UNKNOWN_USAGE : usage), steps: usage.steps, costUsd: usage.costUsd || null };
}
