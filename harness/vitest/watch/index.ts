import type { Vitest } from 'vitest/node';
import type { Job } from '../../job/job.js';
import type { Preparation } from '../../job/prepare.js';
import { directoryFor } from '../../job/run-directory.js';
import { endedEarly, type Verdict } from '../../report/verdict.js';
import type { Following } from '../../runner/client.js';
import type { Answer } from '../../suite/protocol.js';
import { Abort } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';
import { firstFew, plain } from '../../system/text.js';
import { HeadStart } from './early-check.js';
import { GO_KEY, Offer } from './key-prompt.js';
import { OpenRun, type Bookmark } from './open-run.js';

/** A saved config restarts Vitest and its plugins, but not this module. */
const remembered = { bookmarks: new Map<string, Bookmark>(), isFirstRun: true };

/** Watch mode: one open run a spec, which saves check again and only a key press takes further. */
export class Watch {
  readonly #runs = new Map<string, OpenRun>();
  readonly #accepted = new Set<string>();
  readonly #waiting = new Set<string>();
  /** The job that each spec's last save was checked against, while Vitest still has that reading. */
  readonly #checked = new Map<string, Job>();
  readonly #headStarts = new Map<string, HeadStart>();
  readonly #offer = new Offer();
  #next: { job: Job; text: string } | undefined;
  #isClosed = false;

  constructor(
    private readonly vitest: Vitest,
    private readonly env: Environment,
  ) {}

  has(specPath: string): boolean {
    return remembered.bookmarks.has(specPath);
  }

  async answer(specPath: string, { job, paid }: Preparation, following: Following): Promise<Verdict | Answer> {
    const isAccepted = this.#accepted.delete(specPath);
    this.#checked.delete(specPath);
    const early = await this.#headStarts.get(specPath)?.answerFor(job, following);
    this.#headStarts.delete(specPath);
    if (job instanceof Abort) {
      // The mistake may be a file that is missing, and so is not watched.
      this.vitest.invalidateFile(specPath);
      return endedEarly(job.code, job.message);
    }
    const isFirst = !this.has(specPath);
    if (!isAccepted && (isFirst ? paid && !remembered.isFirstRun : !this.#open(specPath, job).bookmark.isSeeded)) {
      this.#next = { job, text: 'start the run' };
      return { skipped: 'Skipped: in watch mode, only a key press starts an agent.' };
    }
    const run = this.#open(specPath, job);
    const isCycle = isFirst || isAccepted;
    const answer = await (isCycle ? run.cycle(job, following) : (early ?? run.recheck(job, following)));
    if (isFirst && run.bookmark.isSeeded) this.#print(job, `Watching ${run.bookmark.workspace}`);
    // A cycle may have made recordings.
    if (isCycle) this.vitest.invalidateFile(specPath);
    else this.#checked.set(specPath, job);
    const text = run.offer(job);
    if (text) this.#next = { job, text };
    return answer;
  }

  onRunStart(specPaths: string[]): void {
    this.#offer.withdraw();
    if (this.#next && specPaths.includes(this.#next.job.spec.file)) this.#next = undefined;
    for (const specPath of specPaths) this.#waiting.delete(specPath);
  }

  onRunEnd(): void {
    this.#accepted.clear();
    if (!this.#next) return;
    const { job, text } = this.#next;
    const how = this.#offer.canBeAccepted ? `Press ${GO_KEY}` : 'Quit, and use `harness run --continue latest`';
    this.#print(job, `${how} to ${text}.`);
    this.#offer.make(() => {
      this.#accepted.add(job.spec.file);
      this.vitest.invalidateFile(job.spec.file);
      void this.#rerun(job.spec.file);
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#offer.close();
    await Promise.allSettled([...this.#runs.values()].map((run) => run.close()));
  }

  #open(specPath: string, job: Job): OpenRun {
    const bookmark = remembered.bookmarks.get(specPath) ?? OpenRun.bookmarkFor(job, directoryFor(job));
    remembered.bookmarks.set(specPath, bookmark);
    const run =
      this.#runs.get(specPath) ??
      new OpenRun(bookmark, this.env, {
        onSave: () => this.#onSave(specPath),
        onRestless: (files) =>
          this.#print(
            job,
            `Changed while the checks ran, again: ${firstFew(files, 5)}. If they write it, have git ignore it; if you did, press r.`,
          ),
      });
    this.#runs.set(specPath, run);
    return run;
  }

  #onSave(specPath: string): void {
    const [job, run, begun] = [this.#checked.get(specPath), this.#runs.get(specPath), this.#headStarts.get(specPath)];
    if (begun) begun.isStale = true;
    else if (job && run) this.#headStarts.set(specPath, new HeadStart(job, (following) => run.recheck(job, following)));
    void this.#rerun(specPath);
  }

  async #rerun(specPath: string): Promise<void> {
    if (this.#waiting.has(specPath)) return;
    this.#waiting.add(specPath);
    await this.vitest.waitForTestRunEnd();
    if (this.#isClosed || !this.#waiting.has(specPath)) return;
    await this.vitest.rerunTestSpecifications(this.vitest.getModuleSpecifications(specPath));
  }

  #print({ spec }: Job, text: string): void {
    this.vitest.logger.log(plain(`[${spec.name}] ${text}`));
  }
}

/** After Vitest's first run, naming a spec is no longer consent to pay for it. */
export function endFirstRun(): void {
  remembered.isFirstRun = false;
}

export function isFirstRun(): boolean {
  return remembered.isFirstRun;
}
