import type { Vitest } from 'vitest/node';
import type { Job } from '../../job/job.js';
import type { Preparation } from '../../job/prepare.js';
import { directoryFor } from '../../job/run-directory.js';
import { endedEarly, type Verdict } from '../../report/verdict.js';
import type { Listeners } from '../../runner/client.js';
import type { Answer } from '../../suite/protocol.js';
import { Abort } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';
import { firstFew, plain, withRelativePaths } from '../../system/text.js';
import { GO_KEY, KeyPrompt } from './key-prompt.js';
import { OpenRun, type RunHandle } from './open-run.js';

/** A saved config restarts Vitest and its plugins, but not this module. */
const remembered = { handles: new Map<string, RunHandle>(), isFirstRun: true };

/** Watch mode: one open run a spec, which saves check again and only a key press takes further. */
export class Watch {
  readonly #runs = new Map<string, OpenRun>();
  readonly #accepted = new Set<string>();
  readonly #waiting = new Set<string>();
  readonly #keyPrompt = new KeyPrompt();
  #next: { job: Job; text: string } | undefined;
  #isClosed = false;

  constructor(
    private readonly vitest: Vitest,
    private readonly env: Environment,
  ) {}

  has(specPath: string): boolean {
    return remembered.handles.has(specPath);
  }

  async answer(specPath: string, { job, paid }: Preparation, listeners: Listeners): Promise<Verdict | Answer> {
    const isAccepted = this.#accepted.delete(specPath);
    if (job instanceof Abort) {
      // The mistake may be a file that is missing, and so is not watched.
      this.vitest.invalidateFile(specPath);
      return endedEarly(job.code, job.message);
    }
    const isFirst = !this.has(specPath);
    if (!isAccepted && (isFirst ? paid && !remembered.isFirstRun : !this.#open(specPath, job).handle.isSeeded)) {
      this.#next = { job, text: 'start the run' };
      return { skipped: 'Skipped: in watch mode, only a key press starts an agent.' };
    }
    const run = this.#open(specPath, job);
    const isCycle = isFirst || isAccepted;
    const answer = await (isCycle ? run.cycle(job, listeners) : run.recheck(job, listeners));
    if (isFirst && run.handle.isSeeded) this.#print(job, `Watching ${run.handle.workspace}`);
    // A cycle may have made recordings.
    if (isCycle) this.vitest.invalidateFile(specPath);
    const text = run.offer(job);
    if (text) this.#next = { job, text };
    return answer;
  }

  onRunStart(specPaths: string[]): void {
    this.#keyPrompt.withdraw();
    if (this.#next && specPaths.includes(this.#next.job.spec.file)) this.#next = undefined;
    for (const specPath of specPaths) this.#waiting.delete(specPath);
  }

  onRunEnd(): void {
    this.#accepted.clear();
    if (!this.#next) return;
    const { job, text } = this.#next;
    const how = this.#keyPrompt.canBeAccepted ? `Press ${GO_KEY}` : 'Quit, and use `harness run --continue latest`';
    this.#print(job, `${how} to ${text}.`);
    this.#keyPrompt.make(() => {
      this.#accepted.add(job.spec.file);
      this.vitest.invalidateFile(job.spec.file);
      void this.#rerun(job.spec.file);
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#keyPrompt.close();
    await Promise.allSettled([...this.#runs.values()].map((run) => run.close()));
  }

  #open(specPath: string, job: Job): OpenRun {
    const handle = remembered.handles.get(specPath) ?? OpenRun.handleFor(job, directoryFor(job));
    remembered.handles.set(specPath, handle);
    const run =
      this.#runs.get(specPath) ??
      new OpenRun(handle, this.env, {
        onSave: () => void this.#rerun(specPath),
        onEndlessChanges: (files) =>
          this.#print(
            job,
            `Changed while the checks ran, again: ${firstFew(files, 5)}. If they write it, have git ignore it; if you did, press r.`,
          ),
      });
    this.#runs.set(specPath, run);
    return run;
  }

  async #rerun(specPath: string): Promise<void> {
    if (this.#waiting.has(specPath)) return;
    this.#waiting.add(specPath);
    await this.vitest.waitForTestRunEnd();
    if (this.#isClosed || !this.#waiting.has(specPath)) return;
    await this.vitest.rerunTestSpecifications(this.vitest.getModuleSpecifications(specPath));
  }

  #print({ spec }: Job, text: string): void {
    this.vitest.logger.log(plain(`[${spec.name}] ${withRelativePaths(text)}`));
  }
}

/** After Vitest's first run, naming a spec is no longer consent to pay for it. */
export function endFirstRun(): void {
  remembered.isFirstRun = false;
}

export function isFirstRun(): boolean {
  return remembered.isFirstRun;
}
