import type { Check } from '../model/check.js';
import type { Usage } from '../model/usage.js';
import type { Skill, SkillsRepo } from '../spec/resources/skills.js';
import type { AgentConfig } from '../spec/schemas/agent.js';
import type { ListedSpec } from '../spec/spec.js';
import type { Task } from '../spec/task.js';
import type { Trial } from '../spec/trials.js';
import type { Judging } from '../tiers/tier.js';
import type { Branch } from '../workspace/branch.js';
import type { AgentOverride } from './agent-override.js';

/** Asks to check a folder as it is, with no generator. */
export interface ValidateOptions {
  workspace: string;
  cleanRoom: boolean;
  onlySemantic?: boolean;
  /** Set for a save in watch mode. */
  onSave?: boolean;
  /** Set by the Stop hook. */
  atStop?: AtStop;
}

export interface AtStop {
  /** The ids of the checks that failed at the agent's last stop, and the files that have changed since. */
  failedLast: string[];
  changed: string[];
  /** The failures after which no more need run. Without it, everything runs. */
  stopsAt?: 'any' | 'failed-last';
}

export interface JobOptions {
  maxAttempts?: number;
  agentIdleMs: number;
  agent?: AgentOverride;
  skillsRepo?: SkillsRepo;
  /** The folder in which to save the agent's turns. */
  record?: string;
  validate?: ValidateOptions;
  judging?: Judging;
  /** With `false`, every command and preflight runs, whatever passed before. */
  cache?: boolean;
  /** Whether a validation works in the user's folder, and not on a copy. By default, only if it starts no app. */
  inPlace?: boolean;
  /** Do again the increments that the project's history says were delivered. */
  fresh?: boolean;
  /** The run to go on with, or `latest`. */
  continue?: string;
  /** Approve the continued run's result, and do no more than deliver it. */
  approve?: boolean;
  policy?: {
    rollback?: boolean;
    escalateAfter?: number;
    stopOnEscalation?: boolean;
    requireProof?: boolean;
    allowTestChanges?: boolean;
  };
  task?: Task;
  /** With a branch: the agent that plans its guards and judges them. */
  planner?: string;
  /** What planning this run has cost, which counts against its budget. */
  planning?: { provider: string; model?: string; usage: Usage };
  /** Check this in place of an agent's work. */
  branch?: Branch;
  /** The address of a server that is already up. */
  url?: string;
  trials?: number;
}

/** All that a run needs, read and checked before anything starts. */
export interface Job extends JobOptions {
  spec: ListedSpec;
  checks: Check[];
  skills: Skill[];
  /** Each assertion's id and recording. */
  recordings: [string, string][];
  maxAttempts: number;
  /** By a flag or a variable, and not by the spec. */
  maxAttemptsAsked?: number;
  /** Such a job is not run itself: each of its trials is. */
  matrix?: Matrix;
  trial?: Trial;
  /** A trial of a matrix gets no second cycle, even if two processes resume it. */
  isOneCycle?: boolean;
  /** Where a trial runs. Any other job finds its own. */
  directory?: string;
  /** Which increment this is, where there are several, and the titles of those that are done. */
  part?: { number: number; of: number; done: string[] };
  /** The checks that were discovered, and what could not be. */
  found: string[];
  notChecked: string[];
  /** Of a branch: the files of its own checks that it has changed. */
  changedChecks?: string[];
  /** What the verdict leaves out, of which the user is warned. */
  caveats: string[];
  /** What is amiss in the spec's files, and does not stop this job. */
  warnings: string[];
}

export interface Matrix {
  cells: { name: string; generator: AgentConfig; skills: Skill[] }[];
  trials: Trial[];
  parallel: number;
}
