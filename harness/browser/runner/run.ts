import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { messageOf } from '../../system/abort.js';
import { runningMs, when } from '../../system/clock.js';
import { without, type Environment } from '../../system/environment.js';
import { describeEnd, startProcess, type ProcessOptions, type RunningProcess } from '../../system/process.js';
import { widened, type CodeSandbox } from '../../system/sandbox.js';
import { makeScratch, remove } from '../../system/scratch.js';
import { JOB_VARIABLE, REPORT_FILE, type PlaywrightJob } from './job.js';
import { reportSchema, type PlaywrightReport } from './report.js';

const { resolve } = createRequire(import.meta.url);
const CONFIG = path.join(resolve('#package'), '../dist/playwright.config.js');
/** These are meant for the user's own Playwright runs. They would open an inspector or use another browser. */
const OVERRIDES = /^(PWDEBUG|NO_COLOR|PW_TEST_CONNECT_\w+|PLAYWRIGHT_NO_COPY_PROMPT)$/;
/** Spares the start of the compiler, for files that Node can load as they are. */
export const NO_COMPILER = { PW_DISABLE_TS_ESM: '1' };

export interface RunOptions extends Pick<ProcessOptions, 'env' | 'redactor'> {
  /** Given where the files are not ours: the folder to run in, and the variables that lead their imports. */
  usersFiles?: { cwd?: string; variables(scratch: string): Environment };
  log?: string;
  /** Given where the files import the app's code. */
  confinedTo?: CodeSandbox;
}

/** One process of Playwright Test, on one project of `playwright.config.ts`. Every browser check goes through it. */
export class PlaywrightRun {
  readonly scratch = makeScratch('playwright');
  readonly #process: RunningProcess;

  constructor(job: PlaywrightJob, { env, redactor, usersFiles, log, confinedTo }: RunOptions) {
    const { scratch } = this;
    const jobFile = path.join(scratch, 'job.json');
    writeFileSync(jobFile, JSON.stringify({ ...job, scratch }));
    this.#process = startProcess({
      argv: [
        process.execPath,
        resolve('@playwright/test/cli'),
        'test',
        '--config',
        CONFIG,
        ...(job.launch ? [] : ['--list']),
      ],
      cwd: usersFiles?.cwd ?? scratch,
      sandbox: widened(confinedTo, { writable: [scratch] }),
      env: {
        ...without(env, (name) => OVERRIDES.test(name)),
        [JOB_VARIABLE]: jobFile,
        // Compiled copies of the user's tests must not lie where an agent could come upon them.
        PWTEST_CACHE_DIR: path.join(scratch, 'cache'),
        // From Node 22.15 Playwright's hooks are synchronous, and would resolve an import before ours see it.
        PLAYWRIGHT_FORCE_ASYNC_LOADER: '1',
        // A browser that is stopped leaves its temporary files. Its socket's path there may have 108 bytes at most.
        ...(!usersFiles && Buffer.byteLength(scratch) <= 60 && { TMPDIR: scratch }),
        ...(usersFiles?.variables(scratch) ?? NO_COMPILER),
      },
      log: log ?? path.join(scratch, 'playwright.log'),
      redactor,
      signal: new AbortController().signal,
    });
  }

  /** Resolves with what it printed. */
  ended(): Promise<string> {
    return this.#process.done.then(({ output }) => output, messageOf);
  }

  /** Waits for the runner's end, or stops it. The files of the attachments last until `close`. */
  async report(signal: AbortSignal, timeoutMs: number): Promise<PlaywrightReport> {
    const stop = (): void => void this.#process.stop().catch(() => {});
    const deadline = runningMs() + timeoutMs + 60_000;
    const cancelTimer = when(() => signal.aborted || runningMs() > deadline, stop);
    signal.addEventListener('abort', stop);
    const result = await this.#process.done.finally(() => {
      cancelTimer();
      signal.removeEventListener('abort', stop);
    });
    const file = path.join(this.scratch, REPORT_FILE);
    const report = existsSync(file) ? reportSchema.parse(JSON.parse(readFileSync(file, 'utf8'))) : undefined;
    if (report?.isComplete) return report;
    const error = { message: `Playwright ${describeEnd(result)}.`, source: result.output, location: undefined };
    return { isComplete: false, tests: report?.tests ?? [], errors: [error] };
  }

  async close(): Promise<void> {
    await this.#process.stop();
    // What cannot be removed must not cost the result.
    await remove(this.scratch).catch(() => {});
  }
}
