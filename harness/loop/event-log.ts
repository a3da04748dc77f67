import { appendFileSync, existsSync, readFileSync, truncateSync } from 'node:fs';
import { eventSchema, FORMAT_VERSION, type EventBody, type RunEvent } from '../report/events.js';

/** The run's truth: one JSON line an event, on disk before anything relies on it. */
export class EventLog {
  readonly events: RunEvent[];

  constructor(
    private readonly file: string,
    private readonly spec: string,
  ) {
    const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
    // A crash can leave half a line, which never happened as far as the run knows.
    const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
    if (whole.length < bytes.length) truncateSync(file, whole.length);
    this.events = whole
      .toString()
      .split('\n')
      .filter(Boolean)
      .map((line) => eventSchema.parse(JSON.parse(line)));
  }

  append(attempt: number, body: EventBody): RunEvent {
    const key = { spec: this.spec, trial: 1, increment: 1, cycle: 1, attempt };
    const event: RunEvent = { formatVersion: FORMAT_VERSION, at: new Date().toISOString(), ...key, ...body };
    appendFileSync(this.file, `${JSON.stringify(event)}\n`, { flush: true });
    this.events.push(event);
    return event;
  }
}
