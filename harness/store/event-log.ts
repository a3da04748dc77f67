import { appendFileSync, existsSync, readFileSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { BUILT_IN } from '../plugins/index.js';
import { eventSchema, FORMAT_VERSION, type EventBody, type EventKey, type RunEvent } from './events.js';
import { badSpec } from '../spec/parse/problems.js';

const LOG_FILE = 'events.jsonl';

/** A crash can leave half a line, which is ignored. */
function wholeLines(file: string): Buffer {
  const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  return bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
}

function migrated(stored: Record<string, unknown>): unknown {
  return BUILT_IN.reduce((event, plugin) => plugin.migrateEvent?.(event) ?? event, stored);
}

export function readEvents(directory: string): RunEvent[] {
  const file = path.join(directory, LOG_FILE);
  const lines = new TextDecoder().decode(wholeLines(file)).split('\n');
  return lines.flatMap((text, index) => {
    try {
      return text.trim() ? [eventSchema.parse(migrated(JSON.parse(text)))] : [];
    } catch {
      const isNewer = Number(/"formatVersion":(\d+)/.exec(text)?.[1]) > FORMAT_VERSION;
      const message = isNewer ? 'A newer version wrote this run.' : 'This line is not an event.';
      const remedy = isNewer ? 'Upgrade vitest-harness.' : 'Restore the file, or cut it off before this line.';
      throw badSpec([{ file, line: index + 1, message, remedy }]);
    }
  });
}

/** The run's source of truth: one JSON line an event, on disk before anything relies on it. Only the lock's holder opens it. */
export class EventLog {
  readonly events: RunEvent[];
  readonly #file: string;

  constructor(
    directory: string,
    private readonly isSynced = true,
  ) {
    this.#file = path.join(directory, LOG_FILE);
    this.events = readEvents(directory);
    if (existsSync(this.#file)) truncateSync(this.#file, wholeLines(this.#file).length);
  }

  append(key: EventKey, body: EventBody): RunEvent {
    const event: RunEvent = { formatVersion: FORMAT_VERSION, at: new Date().toISOString(), ...key, ...body };
    appendFileSync(this.#file, `${JSON.stringify(event)}\n`, { flush: this.isSynced });
    this.events.push(event);
    return event;
  }
}
