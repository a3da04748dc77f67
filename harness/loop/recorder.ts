import { appendFileSync, mkdirSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Job } from '../job/job.js';
import type { Usage } from '../model/usage.js';
import { logEntryOf, notesOf, REPORT_FILE } from '../report/cross-run-logs.js';
import { HANDOFF_FILE, handoffOf } from '../report/handoff.js';
import type { Private } from '../report/publishable.js';
import { hasPullRequest, PULL_REQUEST_FILE, pullRequestOf } from '../report/pull-request.js';
import { reportOf, type Report } from '../report/report.js';
import type { Progress } from '../report/verdict.js';
import { EventLog } from '../store/event-log.js';
import { FORMAT_VERSION, IDENTIFIER_KEYS, type Ending, type EventBody, type RunEvent } from '../store/events.js';
import { stateOf } from '../store/reduce.js';
import { lastAllowedAttempt, msInBudget, warningsOfCycle, type RunState } from '../store/state.js';
import { writeStatus, type Status } from '../store/status-file.js';
import { messageOf } from '../system/abort.js';
import { suspendedMs } from '../system/clock.js';
import { bestEffort } from '../system/errors.js';
import type { Redactor } from '../system/redactor.js';
import { temporaryFolder } from '../system/scratch.js';
import { oneLine } from '../system/text.js';
import type { HarnessEvent } from './host.js';

const ACTIVITY_INTERVAL_MS = 250;
const HEARTBEAT_MS = 2000;
/** Less may be the drift of two clocks. */
const LEAST_SUSPENSION_MS = 100;

/** Records a run: the event log, the files that are derived from it, and live progress. It redacts all of them. */
export class Recorder {
  cycle: number;
  increment: number;
  attempt: number;
  turnUsage: Usage | undefined;
  readonly #log: EventLog;
  #state: RunState | undefined;
  #shown: Pick<Status, 'phase' | 'activity' | 'updatedAt'> = { phase: 'starting', activity: '', updatedAt: '' };
  #activity: { text: string; timer: NodeJS.Timeout } | undefined;
  #heartbeat: NodeJS.Timeout | undefined;
  #recordedSuspensionMs = suspendedMs();

  constructor(
    protected readonly job: Job,
    readonly directory: string,
    readonly redactor: Redactor,
    private readonly onEvent: (event: HarnessEvent) => void,
    /** Nothing resumes a validation, so its files need not wait for the disk. */
    private readonly isSynced = false,
  ) {
    this.#log = new EventLog(directory, isSynced);
    const last = this.#log.events.at(-1);
    [this.cycle, this.increment, this.attempt] = [last?.cycle ?? 1, last?.increment ?? 1, last?.attempt ?? 0];
  }

  get isEmpty(): boolean {
    return this.#log.events.length === 0;
  }

  get state(): RunState {
    return (this.#state ??= stateOf(this.#log.events));
  }

  /** The time that counts against the budget, up to now. */
  get msInBudget(): number {
    return msInBudget(this.state, Date.now() - (this.#newSuspensionMs() ?? 0));
  }

  #newSuspensionMs(): number | undefined {
    const ms = Math.round(suspendedMs() - this.#recordedSuspensionMs);
    return ms >= LEAST_SUSPENSION_MS ? ms : undefined;
  }

  path(...parts: string[]): string {
    return path.join(this.directory, ...parts);
  }

  record(body: EventBody): RunEvent {
    const { cycle, increment, attempt, job } = this;
    const suspension = this.#newSuspensionMs();
    this.#recordedSuspensionMs += suspension ?? 0;
    const event = this.#log.append(
      { spec: job.spec.name, trial: job.trial?.number ?? 1, increment, cycle, attempt, suspendedMs: suspension },
      this.redactor.redactValues(body, IDENTIFIER_KEYS),
    );
    this.#state = undefined;
    this.onEvent(event);
    return event;
  }

  phase(phase: Status['phase'], step?: string): void {
    this.#dropActivity();
    this.#shown.phase = phase;
    // A status that cannot be written is noticed at the next phase.
    this.#heartbeat ??= setInterval(() => bestEffort(() => this.#writeStatus()), HEARTBEAT_MS).unref();
    this.#publish('phase', step ? `${phase}: ${step}` : phase);
  }

  /** An agent or a command can print thousands of lines a second; the latest is shown a few times in each. */
  activity(text: string): void {
    const timer =
      this.#activity?.timer ??
      setTimeout(() => this.#publish('activity', this.#dropActivity() ?? ''), ACTIVITY_INTERVAL_MS);
    this.#activity = { text, timer };
  }

  note(text: string): void {
    this.#publish('note', text);
  }

  warn(message: string): void {
    if (this.#shown.phase === 'finished' || this.isEmpty) return;
    this.record({ type: 'warning', message });
    this.note(`warning: ${message}`);
  }

  warnOnce(message: string): void {
    if (!warningsOfCycle(this.state).includes(message)) this.warn(message);
  }

  /** `tree` is the workspace as the run leaves it, by which the user's later edits are told apart. */
  finish(ending: Ending, tree?: string): Report {
    this.#dropActivity();
    clearInterval(this.#heartbeat);
    this.record({ type: 'run-finished', ending, tree });
    return this.publishEnding();
  }

  /** The status is written last, so it shows whether the other files were. */
  publishEnding(): Report {
    const { state } = this;
    const report = reportOf(state, state.finished!);
    this.writeReports(report);
    const { passed, finishedAt, ending } = report;
    this.#shown = { phase: 'finished', activity: ending.kind, updatedAt: finishedAt };
    this.#writeStatus({ passed, evaluationPassed: report.evaluation?.passed, finishedAt, ending: ending.kind });
    return report;
  }

  protected writeReports(report: Report): void {
    const json = `${JSON.stringify(report, null, 2)}\n`;
    for (const file of [`reports/cycle-${report.cycle}.json`, REPORT_FILE]) this.write(file, json);
  }

  #dropActivity(): string | undefined {
    const activity = this.#activity;
    clearTimeout(activity?.timer);
    this.#activity = undefined;
    return activity?.text;
  }

  #publish(kind: Progress['kind'], raw: string): void {
    const text = oneLine(this.redactor.redact(raw), kind === 'note' ? 500 : 200);
    if (kind !== 'note') {
      Object.assign(this.#shown, { activity: text, updatedAt: new Date().toISOString() });
      this.#writeStatus();
    }
    this.onEvent({ type: 'progress', kind, text, attempt: this.attempt, maxAttempts: lastAllowedAttempt(this.state) });
  }

  #writeStatus(final: Partial<Status> = {}): void {
    const { cycle, increment, attempt, turnUsage } = this;
    writeStatus(this.directory, {
      formatVersion: FORMAT_VERSION,
      specName: this.job.spec.name,
      pid: process.pid,
      ...this.#shown,
      cycle,
      increment,
      attempt,
      maxAttempts: lastAllowedAttempt(this.state),
      turnUsage,
      startedAt: this.state.started.at,
      heartbeatAt: new Date().toISOString(),
      ...final,
    });
  }

  protected write(file: string, text: string): void {
    writeFileAtomic.sync(this.path(file), text, { fsync: this.isSynced });
  }
}

/** A run also has a handoff, and entries in the logs that all runs of its spec share. */
export class RunRecorder extends Recorder {
  override record(body: EventBody): RunEvent {
    const event = super.record(body);
    const entry = logEntryOf(event, this.state);
    if (entry) this.#appendAcrossRuns(this.job.spec.logging.jsonl, `${JSON.stringify(entry)}\n`);
    return event;
  }

  protected override writeReports(report: Report): void {
    super.writeReports(report);
    this.write(HANDOFF_FILE, handoffOf(this.state, report));
    if (hasPullRequest(report)) this.write(PULL_REQUEST_FILE, pullRequestOf(this.state, report, this.#private()));
    this.#appendAcrossRuns(this.job.spec.logging.notes, notesOf(report));
  }

  #private(): Private {
    const { spec } = this.job;
    const withRealPaths = (folders: string[]): string[] =>
      folders.flatMap((folder) => [folder, bestEffort(() => realpathSync(folder)) ?? folder]);
    const node = path.resolve(process.execPath, '../..');
    const harness = path.dirname(createRequire(import.meta.url).resolve('#package'));
    return {
      redactor: this.redactor,
      projects: withRealPaths([this.state.plan.workspace, spec.root]),
      others: withRealPaths([this.directory, spec.runs, temporaryFolder(), homedir(), node, harness]),
    };
  }

  /** A shared log that cannot be written must not cost the run. */
  #appendAcrossRuns(file: string, text: string): void {
    try {
      mkdirSync(path.dirname(file), { recursive: true });
      appendFileSync(file, text);
    } catch (error) {
      this.warnOnce(`${file} could not be written: ${messageOf(error)}`);
    }
  }
}
