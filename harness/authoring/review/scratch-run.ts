import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { checksEnvironment, redactorFor } from '../../job/environments.js';
import type { Job } from '../../job/job.js';
import { ensureRunDirectory } from '../../job/run-directory.js';
import { freeJob } from '../../job/watch-job.js';
import { codeSandboxFor, requireCodeSandbox } from '../../job/code-sandbox.js';
import { evidenceOf, type Check } from '../../model/check.js';
import type { Verdict } from '../../report/verdict.js';
import { LoopClient } from '../../runner/client.js';
import type { SetupCommand } from '../../spec/schemas/commands.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { withheldMatcher } from '../../spec/withheld.js';
import { Abort } from '../../system/abort.js';
import { confineGit, type Environment } from '../../system/environment.js';
import { copyFiles, filesNamedBy } from '../../workspace/carry.js';
import type { ProcessHost } from '../../workspace/fetch-tree.js';
import { gitIn, joinPaths } from '../../workspace/git.js';
import { runPreflight } from '../../workspace/seed.js';

/** Which checks to run, and with which time limits in the browser. */
export interface Stage {
  isChosen?: (check: Check) => boolean;
  smoke?: Smoke;
}

/** A scratch workspace, on which the free checks are run again and again. */
export class ScratchRun {
  readonly workspace: string;
  readonly host: ProcessHost;
  readonly #client: LoopClient;

  constructor(
    readonly job: Job,
    private readonly folder: string,
    env: Environment,
    signal: AbortSignal,
  ) {
    this.workspace = path.join(ensureRunDirectory(folder), 'app', 'workspace');
    mkdirSync(this.workspace, { recursive: true });
    this.host = {
      env: confineGit(checksEnvironment(env, job.spec), this.workspace),
      redactor: redactorFor(env, job.spec),
      signal,
      log: path.join(folder, 'logs', 'setup.log'),
    };
    this.#client = new LoopClient(ensureRunDirectory(path.join(folder, 'run')), env, { isWatch: true });
  }

  /** Commits the copied `files` and runs `setup`, as a run would. Returns the evidence if a command fails. */
  async prepare(files: string[], source: string | undefined, setup: SetupCommand[]): Promise<string | undefined> {
    const { spec } = this.job;
    const git = gitIn(this.workspace);
    await git(['init', '-q']);
    await git(['update-index', '--add', '-z', '--stdin'], joinPaths(files));
    await git(['commit', '-q', '--allow-empty', '-m', 'Review']);
    const carried = source ? spec.carryFiles.flatMap((each) => filesNamedBy(each, source, withheldMatcher(spec))) : [];
    if (source) copyFiles(carried, source, this.workspace);
    const { workspace, folder } = this;
    const place = { workspace, runDirectory: folder, state: path.join(folder, 'run', 'cache', 'sandbox') };
    const host = { ...this.host, sandbox: codeSandboxFor(spec, place, this.host.env) };
    requireCodeSandbox(host.sandbox, host.env);
    const defect = await runPreflight(setup, workspace, host, 'setup');
    return defect && evidenceOf({ ...defect, attachments: [] });
  }

  async check({ smoke = this.job.spec.smoke, isChosen = (): boolean => true }: Stage = {}): Promise<Verdict> {
    const { folder, job, host } = this;
    const logging = { jsonl: path.join(folder, 'log.jsonl'), notes: path.join(folder, 'notes.md') };
    const spec = { ...job.spec, smoke, logging, runs: folder };
    host.signal.throwIfAborted();
    const stage = { ...job, spec, checks: job.checks.filter(isChosen), matrix: undefined };
    const verdict = await this.#client.ask(freeJob(stage, this.workspace), host);
    host.signal.throwIfAborted();
    const { kind, message = '' } = verdict.ending;
    if (kind === 'bad-spec' || kind === 'infrastructure' || kind === 'cancelled') throw new Abort(kind, message);
    return verdict;
  }

  close(): Promise<void> {
    return this.#client.child.close();
  }
}
