import path from 'node:path';
import type { Agent } from '../agents/agent.js';
import { checksEnvironment, redactorFor } from '../job/environments.js';
import { jobOfIncrement } from '../job/increments.js';
import type { Job } from '../job/job.js';
import { pathMatcher } from '../spec/parse/path-pattern.js';
import type { AgentConfig } from '../spec/schemas/agent.js';
import type { ListedSpec } from '../spec/spec.js';
import { runAt } from '../store/find-run.js';
import { confineGit } from '../system/environment.js';
import type { Redactor } from '../system/redactor.js';
import { makeScratch, remove } from '../system/scratch.js';
import type { Chain } from '../tiers/chain/chain.js';
import { networkVariables } from '../tiers/chain/network.js';
import { cacheInMemory, cacheOnDisk, type CommandCache } from '../tiers/commands/command-cache.js';
import type { Host } from '../tiers/tier.js';
import { Tree } from '../tiers/tree.js';
import { Warm } from '../tiers/warm.js';
import { History } from '../workspace/history.js';
import { SeedContents } from '../workspace/seed-contents.js';
import { shippedFiles } from '../workspace/shipped-files.js';
import { agentOf } from './agent/create.js';
import { isCarried } from './files/carry-files.js';
import type { Surroundings } from './host.js';
import { Journal } from './recorder.js';

/** What the steps of one run share. */
export class Run {
  readonly workspace: string;
  readonly redactor: Redactor;
  readonly journal: Journal;
  readonly history: History;
  readonly recordings: Map<string, string>;
  readonly warm: Warm;
  readonly cache: CommandCache | undefined;
  /** Set as soon as there is something to close. */
  chain: Chain | undefined;
  readonly #seed: SeedContents | undefined;
  readonly #agents = new Map<AgentConfig, Agent>();
  readonly #homes = new Map<AgentConfig, string>();
  #part: { key: string; job: Job } | undefined;

  constructor(
    readonly wholeJob: Job,
    readonly directory: string,
    readonly surroundings: Surroundings,
  ) {
    const job = wholeJob;
    this.warm = surroundings.kept?.warm ?? new Warm();
    this.recordings = new Map(job.recordings);
    this.workspace = job.validate?.workspace ?? this.path('workspace');
    this.redactor = redactorFor(surroundings.env, job.spec);
    this.journal = new Journal(job, directory, this.redactor, surroundings.onEvent);
    if (job.cache !== false)
      this.cache =
        surroundings.kept?.cache ?? (job.validate ? cacheOnDisk(this.workspace, surroundings.env) : cacheInMemory());
    this.history = new History(this.path('history.git'), this.workspace);
    this.#seed = job.validate ? undefined : new SeedContents(this.path('history.git'));
  }

  /** The part of the job that the present increment has. */
  get job(): Job {
    const { wholeJob, journal } = this;
    if (journal.isEmpty) return wholeJob;
    const key = `${journal.increment} ${journal.state.legs.length}`;
    if (this.#part?.key !== key) this.#part = { key, job: jobOfIncrement(wholeJob, journal.state, journal.increment) };
    return this.#part.job;
  }

  get spec(): ListedSpec {
    return this.job.spec;
  }

  get generator(): AgentConfig {
    const { generator, escalation } = this.spec;
    return (this.journal.state.leg?.escalated && escalation.generator) ?? generator;
  }

  path(...parts: string[]): string {
    return path.join(this.directory, ...parts);
  }

  /** For children that work in `folder`. In the user's own folder, git may find the user's repository. */
  hostFor(folder: string): Host {
    const env = {
      ...checksEnvironment(this.surroundings.env, this.spec),
      ...(this.chain && networkVariables(this.chain.network)),
    };
    const isUsers = folder === this.job.validate?.workspace && !runAt(folder);
    return { env: isUsers ? env : confineGit(env, folder), redactor: this.redactor, signal: this.surroundings.signal };
  }

  agentFor(config: AgentConfig): Agent {
    const agent = this.#agents.get(config) ?? agentOf(config, this.spec, this.job.agentIdleMs);
    this.#agents.set(config, agent);
    return agent;
  }

  /** An isolated agent's HOME. It lasts from turn to turn, since the conversation to resume is kept there. */
  homeFor(config: AgentConfig): string | undefined {
    if (config.isolate && !this.#homes.has(config)) this.#homes.set(config, makeScratch('home'));
    return this.#homes.get(config);
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.surroundings.kept ?? this.warm.close(), ...[...this.#homes.values()].map(remove)]);
  }

  treeOf(folder: string, shipped: string[]): Tree {
    const isExcluded = pathMatcher(this.spec.seed?.excludeFromArtifact ?? []);
    return new Tree(
      folder,
      shipped.filter((file) => !isExcluded(file) && !isCarried(this, file)),
      path.dirname(this.directory),
      this.#seed,
    );
  }

  shippedFiles(): Promise<string[]> {
    return this.job.validate ? shippedFiles(this.workspace) : this.history.shippedFiles();
  }
}
