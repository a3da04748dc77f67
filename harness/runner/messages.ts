// What a command and the loop's process send each other.
import type { Job } from '../job/job.js';
import type { HarnessEvent } from '../loop/host.js';
import type { Outcome } from '../model/check.js';
import type { Verdict } from '../report/verdict.js';

/** Asks the process to wait in the background for the next validation of this workspace. */
export interface Stay {
  workspace: string;
  /** A digest of all that it was started with. Only a command with the same one may use it. */
  key: string;
  idleMs: number;
}

export interface LoopRequest {
  job: Job;
  directory: string;
  log: string;
  isWatch: boolean;
  stay?: Stay;
  /** An agent can have thousands of events a second, so they are sent only to those who want them. */
  sendsAgentEvents: boolean;
}

export type ParentMessage = LoopRequest | { warning: string };
export type LoopMessage = { event: HarnessEvent } | { outcomes: Outcome[] } | { verdict: Verdict; stays: boolean };

/** A loop's process, as the command that uses it sees it. */
export interface LoopProcess {
  /** That of every process which it starts. */
  readonly tag: string;
  /** False once it has died, or was cancelled or closed. */
  readonly isOpen: boolean;
  /** Resolves with how it ended. */
  readonly exited: Promise<string>;
  send(message: ParentMessage): void;
  /** Takes the place of the last listener. */
  listen(listener: (message: LoopMessage) => void): void;
  cancel(): void;
  /** Lets it go on in the background. `close` then does nothing. */
  leave(): void;
  /** Resolves when it has shut down, and nothing that it started is left. */
  close(): Promise<void>;
}
