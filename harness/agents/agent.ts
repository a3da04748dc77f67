import type { Environment } from '../system/environment.js';
import type { Redactor } from '../system/redactor.js';

export interface Turn {
  attempt: number;
  prompt: string;
  promptFile: string;
  workspace: string;
  /** Where the agent's output goes. */
  log: string;
  env: Environment;
  redactor: Redactor;
  signal: AbortSignal;
  /** One line on what the agent is doing now. */
  onActivity(text: string): void;
}

export interface TurnResult {
  /** `crashed`: it ended by itself with an error. `stopped`: it reached a time limit. */
  ending: 'finished' | 'crashed' | 'stopped';
  /** Completes a sentence whose subject is the agent. */
  summary: string;
  exitCode: number | null;
  durationMs: number;
  output: string;
}

export interface Agent {
  /** Throws an abort if the agent cannot work on this machine. Costs nothing. */
  probe(env: Environment): Promise<void>;
  work(turn: Turn): Promise<TurnResult>;
}
