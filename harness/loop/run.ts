import { lstatSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Agent, AgentEvent } from '../agents/agent.js';
import { createAgent } from '../agents/index.js';
import type { RunEvent } from '../report/events.js';
import type { Progress } from '../report/verdict.js';
import type { Check, Outcome } from '../spec/check.js';
import { pathMatcher } from '../spec/path-pattern.js';
import type { AgentConfig } from '../spec/schemas/agent.js';
import type { ListedSpec } from '../spec/spec.js';
import { confineGit, type Environment } from '../system/environment.js';
import type { Redactor } from '../system/redactor.js';
import { remove } from '../system/scratch.js';
import { findChromium, requireValidSelectors } from '../tiers/routes/chromium.js';
import { holdsKnownSecret } from '../tiers/static/secret-scan.js';
import { findLeaks } from '../tiers/static/secrets.js';
import type { Host } from '../tiers/tier.js';
import { Tree } from '../tiers/tree.js';
import { History } from '../workspace/history.js';
import { shippedFiles } from '../workspace/shipped-files.js';
import { checksEnvironment, operatorKeyNames, redactorFor } from './environments.js';
import type { Job } from './job.js';
import { Journal } from './journal.js';

export interface AttemptRequest {
  checks: Check[];
  runChecks(): Promise<Outcome[]>;
  /** The prompt for these failures, given all the outcomes. */
  promptFor(failures: Outcome[], outcomes: Outcome[]): string;
}

export interface AttemptResult {
  outcomes: Outcome[];
  /** Absent if nothing failed that a repair could mend. */
  repairPrompt?: string;
}

/** What a run tells those who follow it: each event of its log, live progress, and what its agent does. */
export type HarnessEvent =
  RunEvent | ({ type: 'progress' } & Progress) | { type: 'agent'; attempt: number; event: AgentEvent };

/** What the loop's process hands the loop. */
export interface Surroundings {
  env: Environment;
  signal: AbortSignal;
  onEvent(event: HarnessEvent): void;
  /** Subscribes to warnings from outside the run. */
  onWarning(listener: (message: string) => void): void;
  runAttempt(request: AttemptRequest): Promise<AttemptResult>;
}

/** What the steps of one run share. */
export class Run {
  readonly spec: ListedSpec;
  readonly workspace: string;
  readonly redactor: Redactor;
  readonly journal: Journal;
  readonly history: History;
  readonly recordings: Map<string, string>;
  readonly #agents = new Map<AgentConfig, Agent>();
  readonly #homes = new Map<AgentConfig, string>();
  readonly #usersKeys: Redactor;
  #seededAt = Number.NaN;
  #chromium: Promise<string> | undefined;

  constructor(
    readonly job: Job,
    readonly directory: string,
    readonly surroundings: Surroundings,
  ) {
    this.spec = job.spec;
    this.recordings = new Map(job.recordings);
    this.workspace = job.validate?.workspace ?? this.path('workspace');
    this.redactor = redactorFor(surroundings.env, job.spec);
    this.#usersKeys = redactorFor(surroundings.env, job.spec);
    this.journal = new Journal(job, directory, this.redactor, surroundings.onEvent);
    this.history = new History(this.path('history.git'), this.workspace);
  }

  path(...parts: string[]): string {
    return path.join(this.directory, ...parts);
  }

  /** For children that work in `folder`. In the user's own folder, git may find the user's repository. */
  hostFor(folder: string): Host {
    const env = checksEnvironment(this.surroundings.env, this.spec);
    const isUsers = folder === this.job.validate?.workspace;
    return { env: isUsers ? env : confineGit(env, folder), redactor: this.redactor, signal: this.surroundings.signal };
  }

  agentFor(config: AgentConfig): Agent {
    const agent =
      this.#agents.get(config) ??
      createAgent(config, {
        root: this.spec.root,
        idleMs: this.job.agentIdleMs,
        withheld: operatorKeyNames(this.spec),
      });
    this.#agents.set(config, agent);
    return agent;
  }

  /** An isolated agent's HOME. It lasts from turn to turn, since the conversation to resume is kept there. */
  homeFor(config: AgentConfig): string | undefined {
    if (config.isolate && !this.#homes.has(config)) {
      this.#homes.set(config, realpathSync(mkdtempSync(path.join(tmpdir(), 'harness-home-'))));
    }
    return this.#homes.get(config);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#homes.values()].map(remove));
  }

  chromium(): Promise<string> {
    const { smoke } = this.spec;
    const { env } = this.hostFor(this.workspace);
    return (this.#chromium ??= findChromium(env, smoke && ((browser) => requireValidSelectors(smoke, browser))));
  }

  treeOf(folder: string, shipped: string[]): Tree {
    const isExcluded = pathMatcher(this.spec.seed?.excludeFromArtifact ?? []);
    return new Tree(
      folder,
      shipped.filter((file) => !isExcluded(file)),
      path.dirname(this.directory),
    );
  }

  shippedFiles(): Promise<string[]> {
    return this.job.validate ? shippedFiles(this.workspace) : this.history.shippedFiles();
  }

  /** Looks at the workspace. From here on, secrets found in it are masked, and their files are not to be committed. */
  async survey(): Promise<{ tree: Tree; committable: string[] }> {
    const tree = this.treeOf(this.workspace, await this.shippedFiles());
    const leaks = findLeaks(this.spec, tree);
    this.redactor.add(leaks.values);
    return { tree, committable: tree.shipped.filter((file) => !leaks.files.has(file) && !this.#holdsUsersKey(file)) };
  }

  /** Whether a file written since the seed holds one of the user's own secrets, whatever the spec scans for. */
  #holdsUsersKey(file: string): boolean {
    if (this.#usersKeys.longest === 0) return false;
    this.#seededAt ||= Date.parse(this.journal.state.seeded?.at ?? '');
    const target = path.join(this.workspace, file);
    if (!(lstatSync(target).ctimeMs >= this.#seededAt) || !holdsKnownSecret(target, this.#usersKeys)) return false;
    const warning = `${file} holds the value of one of your secret variables, so it is in no commit.`;
    if (!this.journal.state.warnings.some(({ message }) => message === warning)) this.journal.warn(warning);
    return true;
  }

  /** The id of a git tree of the workspace as it now is. */
  async snapshot(): Promise<string> {
    return this.history.writeTree((await this.survey()).committable);
  }
}
