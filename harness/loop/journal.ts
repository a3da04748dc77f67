import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { logEntryOf, notesOf, REPORT_FILE } from '../report/cross-run-logs.js';
import { FORMAT_VERSION, type Ending, type EventBody } from '../report/events.js';
import { reportOf, type Report } from '../report/report.js';
import { stateOf, type RunState } from '../report/state.js';
import type { Progress } from '../report/verdict.js';
import { messageOf } from '../system/abort.js';
import type { Redactor } from '../system/redactor.js';
import { oneLine } from '../system/text.js';
import { EventLog } from './event-log.js';
import type { Job } from './job.js';
import type { HarnessEvent } from './surroundings.js';

const ACTIVITY_INTERVAL_MS = 250;

export type Phase = 'starting' | 'seeding' | 'generating' | 'repairing' | 'checking' | 'clean room' | 'finished';

/** Records a run: the event log, the files that are derived from it, and live progress. */
export class Journal {
  attempt = 0;
  readonly #log: EventLog;
  #phase: Phase = 'starting';
  #activity: { text: string; timer: NodeJS.Timeout } | undefined;

  constructor(
    private readonly job: Job,
    private readonly directory: string,
    private readonly redactor: Redactor,
    private readonly onEvent: (event: HarnessEvent) => void,
  ) {
    this.#log = new EventLog(directory);
  }

  get isEmpty(): boolean {
    return this.#log.events.length === 0;
  }

  get state(): RunState {
    return stateOf(this.#log.events);
  }

  record(body: EventBody): void {
    const event = this.#log.append(
      { spec: this.job.spec.name, trial: 1, increment: 1, cycle: 1, attempt: this.attempt },
      body,
    );
    this.onEvent(event);
    const entry = logEntryOf(event, this.state);
    if (entry) this.#appendAcrossRuns(this.job.spec.logging.jsonl, `${JSON.stringify(entry)}\n`);
  }

  phase(phase: Phase, step?: string): void {
    this.#dropActivity();
    this.#phase = phase;
    this.#publish('phase', step ? `${phase}: ${step}` : phase);
  }

  /** An agent can print thousands of lines a second; the latest is shown a few times in each. */
  activity(text: string): void {
    const timer =
      this.#activity?.timer ??
      setTimeout(() => this.#publish('activity', `agent: ${this.#dropActivity()}`), ACTIVITY_INTERVAL_MS);
    this.#activity = { text, timer };
  }

  note(text: string): void {
    this.#publish('note', text);
  }

  warn(message: string): void {
    if (this.#phase === 'finished') return;
    this.record({ type: 'warning', message: this.redactor.redact(message) });
    this.note(`warning: ${message}`);
  }

  warnOnce(message: string): void {
    if (!this.state.warnings.some((warning) => warning.message === message)) this.warn(message);
  }

  finish({ kind, message }: Ending): Report {
    this.#dropActivity();
    this.record({ type: 'run-finished', ending: { kind, message: message && this.redactor.redact(message) } });
    const { state } = this;
    const report = reportOf(state, state.finished!);
    for (const file of [`reports/cycle-${report.cycle}.json`, REPORT_FILE]) this.#writeJson(file, report);
    this.#appendAcrossRuns(this.job.spec.logging.notes, notesOf(report));
    this.#phase = 'finished';
    this.#writeStatus(kind, { passed: report.passed, ending: kind });
    return report;
  }

  #dropActivity(): string | undefined {
    const activity = this.#activity;
    clearTimeout(activity?.timer);
    this.#activity = undefined;
    return activity?.text;
  }

  #publish(kind: Progress['kind'], raw: string): void {
    const text = oneLine(this.redactor.redact(raw), kind === 'note' ? 500 : 200);
    if (kind !== 'note') this.#writeStatus(text);
    this.onEvent({ type: 'progress', kind, text, attempt: this.attempt, maxAttempts: this.job.maxAttempts });
  }

  #writeStatus(activity: string, final: object = {}): void {
    this.#writeJson('status.json', {
      formatVersion: FORMAT_VERSION,
      specName: this.job.spec.name,
      pid: process.pid,
      phase: this.#phase,
      activity,
      attempt: this.attempt,
      maxAttempts: this.job.maxAttempts,
      startedAt: this.#log.events[0]?.at,
      updatedAt: new Date().toISOString(),
      ...final,
    });
  }

  #writeJson(file: string, value: object): void {
    writeFileAtomic.sync(path.join(this.directory, file), `${JSON.stringify(value, null, 2)}\n`, {
      fsync: file !== 'status.json',
    });
  }

  /** A shared log that cannot be written must not cost the run. */
  #appendAcrossRuns(file: string, text: string): void {
    if (this.job.validate) return;
    try {
      mkdirSync(path.dirname(file), { recursive: true });
      appendFileSync(file, text);
    } catch (error) {
      this.warnOnce(`${file} could not be written: ${messageOf(error)}`);
    }
  }
}
