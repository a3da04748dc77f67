import type { Usage } from '../model/usage.js';
import type { Environment } from '../system/environment.js';
import type { Redactor } from '../system/redactor.js';
import type { Sandbox } from '../system/sandbox.js';

/** What every agent's stream is parsed into. */
export type AgentEvent =
  | { type: 'step' }
  /** `command` is the shell line of a shell tool; `paths` are the files and folders that the call names. */
  | { type: 'tool-call'; name: string; command?: string; paths: string[] }
  | { type: 'text'; text: string }
  /** The total of this turn so far, which replaces the one before. */
  | { type: 'usage'; usage: Usage }
  /** The model that the agent says it works with. */
  | { type: 'model'; model: string }
  | { type: 'warning'; message: string };

/** A conversation that a later turn can resume. */
export interface AgentSession {
  id: string;
  /** The conversation's totals, for a CLI that reports those and not the turn's own. */
  totals?: Usage;
}

export interface Turn {
  attempt: number;
  /** It is self-contained, so it can also open a new conversation if the old one cannot be resumed. */
  prompt: string;
  promptFile: string;
  /** The agent's working folder. A judge gets an empty one. */
  workspace: string;
  /** Where the agent's output goes. */
  log: string;
  /** A file that appears if the agent's process exits with 0, even if the harness has died by then. */
  receipt?: string;
  /** A folder outside the workspace, kept from turn to turn, for the agent's generated settings. */
  stateFolder: string;
  /** The user's environment, less the harness's own variables and the operator's key. */
  env: Environment;
  /** The names in `env` that even a minimal environment keeps. */
  passEnv?: string[];
  model?: string;
  resume?: AgentSession;
  /** The agent's own HOME, under `isolate`. It lasts as long as the run. */
  home?: string;
  sandbox?: Sandbox;
  /** Makes this a judge's turn: it gets this MCP server (Streamable HTTP) and, where its CLI allows, no other tool. */
  mcp?: { name: string; url: string };
  /** An MCP server (Streamable HTTP) through which a generator can run the checks. */
  checkTool?: { name: string; url: string; isRunning: () => boolean };
  redactor: Redactor;
  signal: AbortSignal;
  onEvent(event: AgentEvent): void;
}

export interface TurnResult {
  /** `crashed`: it ended by itself with an error. `stopped`: it reached a time limit. */
  ending: 'finished' | 'crashed' | 'stopped';
  /** Completes a sentence whose subject is the agent. */
  summary: string;
  exitCode: number | null;
  durationMs: number;
  /** The lines of its output that would explain a crash. */
  output: string;
  session?: AgentSession;
}

/** What a turn would do. Whoever shows it must redact it. */
export interface AgentPlan {
  argv: string[];
  cwd: string;
  /** The names of the variables that it would get. */
  variables: string[];
  /** The files that would be written for it. */
  files: string[];
}

export interface Agent {
  /** Throws an abort if the agent cannot work on this machine. Costs nothing. */
  probe(env: Environment): Promise<void>;
  /** A dry run: starts nothing and writes nothing. */
  plan(turn: Turn): Promise<AgentPlan>;
  /** Throws an infrastructure abort, with its remedy, if the agent is not installed, logged in or within quota. */
  work(turn: Turn): Promise<TurnResult>;
}

export interface AgentSettings {
  /** The parent of the spec's folder. */
  root: string;
  idleMs: number;
  /** The names of the operator's key, which no `.env` file may bring back. */
  withheld?: string[];
}
