import type { AgentEvent } from '../../agents/agent.js';
import type { ActivityEntry } from '../../store/events.js';
import type { Redactor } from '../../system/redactor.js';

const KEPT_AT_EACH_END = 150;
const MAX_ENTRY_BYTES = 600;

/** The start and the end of what an agent did in a turn. Its log has all of it. */
export class Activity {
  readonly #startedAt = performance.now();
  readonly #first: ActivityEntry[] = [];
  readonly #last: ActivityEntry[] = [];
  #count = 0;

  observe(event: AgentEvent): void {
    if (event.type !== 'tool-call' && (event.type !== 'text' || !event.text.trim())) return;
    const text = event.type === 'text' ? event.text : `${event.name} ${event.command ?? event.paths.join(' ')}`;
    const entry = { atMs: Math.round(performance.now() - this.#startedAt), kind: event.type, text };
    if (this.#count < KEPT_AT_EACH_END) this.#first.push(entry);
    else this.#last[this.#count % KEPT_AT_EACH_END] = entry;
    this.#count++;
  }

  entries(redactor: Redactor): ActivityEntry[] {
    const oldest = this.#count > 2 * KEPT_AT_EACH_END ? this.#count % KEPT_AT_EACH_END : 0;
    const last = [...this.#last.slice(oldest), ...this.#last.slice(0, oldest)];
    const skipped = this.#count - this.#first.length - last.length;
    const gap: ActivityEntry[] =
      skipped > 0 ? [{ ...last[0]!, kind: 'text', text: `[${skipped} more are in the log]` }] : [];
    return [...this.#first, ...gap, ...last].map((entry) => ({
      ...entry,
      text: redactor.excerpt(entry.text.trim(), MAX_ENTRY_BYTES),
    }));
  }
}
