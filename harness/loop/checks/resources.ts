import path from 'node:path';
import { checksEnvironment } from '../../job/environments.js';
import type { Job } from '../../job/job.js';
import type { Outcome } from '../../model/check.js';
import type { Validation } from '../../model/results.js';
import { seedFolder } from '../../spec/withheld.js';
import { cacheFolder, digestOf } from '../../system/cache.js';
import type { Environment } from '../../system/environment.js';
import type { CommandCache } from '../../tiers/commands/command-cache.js';
import type { Provisions, Wallet } from '../../tiers/provisions.js';
import type { Crawl } from '../../tiers/routes/crawl.js';
import type { ServiceHost } from '../../tiers/services/service-process.js';
import { withServices } from '../../tiers/services/services.js';
import type { Host } from '../../tiers/tier.js';
import { Warm } from '../../tiers/warm.js';
import { ScratchCheckouts } from '../../workspace/scratch-checkouts.js';
import { shielded } from '../../workspace/shield.js';
import type { LoopHost } from '../host.js';
import type { Recorder } from '../recorder.js';
import { codeSandboxFor } from '../../job/code-sandbox.js';

/** What was learnt of a starting tree before any discovered check ran on the work. */
export interface Survey {
  commit: string;
  /** Its pages, if it could be served. */
  before: Crawl | undefined;
  pictures: Validation['picturesBefore'];
  tolerate: (outcome: Outcome) => Outcome;
}

/** What the tiers keep from one run of the checks to the next. */
export class CheckResources {
  readonly warm: Warm;
  readonly checkouts = new ScratchCheckouts();
  readonly cache: CommandCache | undefined;
  readonly recordings: Map<string, string>;
  survey: Survey | undefined;
  /** By the plugin's name. */
  readonly provisions = new Map<string, Provisions>();
  readonly tearDowns: (() => Promise<void>)[] = [];

  /** `usersFolder` is the one folder in which git may find the user's repository. */
  constructor(
    private readonly job: Job,
    private readonly host: LoopHost,
    private readonly recorder: Recorder,
    cache: CommandCache,
    private readonly usersFolder?: string,
  ) {
    this.warm = host.warm ?? new Warm();
    this.cache = job.cache === false ? undefined : (host.watch?.cache ?? cache);
    this.recordings = new Map(job.recordings);
  }

  get wallet(): Wallet | undefined {
    return [...this.provisions.values()].find(({ wallet }) => wallet)?.wallet;
  }

  /** For child processes that work in `folder`. */
  hostFor(folder: string): Host {
    const { host, job, recorder } = this;
    const sandbox = codeSandboxFor(
      job.spec,
      { workspace: folder, runDirectory: recorder.path(), state: this.#sandboxState() },
      host.env,
    );
    const env = {
      ...checksEnvironment(host.env, job.spec),
      ...Object.fromEntries([...this.provisions.values()].flatMap(({ variables = {} }) => Object.entries(variables))),
      // With it, a result or a server from outside the sandbox is not used again inside it.
      ...(sandbox && { HARNESS_SANDBOX: '1' }),
    };
    return {
      sandbox,
      env: folder === this.usersFolder ? env : shielded(env, folder, seedFolder(job.spec)),
      redactor: recorder.redactor,
      signal: host.signal,
      onProgress: (text) => recorder.activity(text),
    };
  }

  /** For what is not a tier: a baseline or a turn. `use` gets the variables that the spec adds. */
  withServices<Result>(
    place: Omit<ServiceHost, keyof Host>,
    use: (env: Environment) => Promise<Result>,
  ): Promise<Result> {
    return withServices(this.job.spec, { ...this.hostFor(place.cwd), ...place }, ({ env }) => use(env));
  }

  /** It lasts as long as the workspace, whose installed packages may lead into a cache there. */
  #sandboxState(): string {
    const { usersFolder, host, recorder } = this;
    if (!usersFolder) return recorder.path('cache', 'sandbox');
    return path.join(cacheFolder(host.env, 'sandboxes'), digestOf(usersFolder));
  }

  async close(): Promise<void> {
    await Promise.all([this.checkouts.close(), !this.host.warm && this.warm.close()]);
  }
}
