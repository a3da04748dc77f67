import { renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { FullConfig, Reporter, Suite, TestCase, TestError } from '@playwright/test/reporter';
import { readJob, REPORT_FILE } from './job.js';

/** Playwright's JSON reporter writes only at the end. This one keeps what has finished if the runner is stopped. */
export default class RunningReport implements Reporter {
  readonly #file = path.join(readJob().scratch, REPORT_FILE);
  readonly #errors: TestError[] = [];
  #tests: TestCase[] = [];
  #rootDir = '';

  onBegin({ rootDir }: FullConfig, suite: Suite): void {
    [this.#rootDir, this.#tests] = [rootDir, suite.allTests()];
  }

  onError(error: TestError): void {
    this.#errors.push(error);
  }

  onTestEnd(): void {
    this.#write(false);
  }

  onEnd(): void {
    this.#write(true);
  }

  #write(isComplete: boolean): void {
    const tests = this.#tests.map((test) => {
      const [, , file = '', ...titles] = test.titlePath();
      return {
        file: path.resolve(this.#rootDir, file),
        line: test.location.line,
        title: titles.filter(Boolean).join(' > '),
        expectedStatus: test.expectedStatus,
        status: test.outcome(),
        startedAt: test.results[0]?.startTime.getTime() ?? 0,
        durationMs: Math.max(0, test.results.at(-1)?.duration ?? 0),
        errors: test.results.flatMap(({ errors }) => errors),
        attachments: test.results.flatMap(({ attachments }) =>
          attachments.map(({ body, ...rest }) => ({
            ...rest,
            text: rest.name.startsWith('harness-') ? body?.toString() : undefined,
          })),
        ),
      };
    });
    writeFileSync(`${this.#file}.new`, JSON.stringify({ isComplete, tests, errors: this.#errors }));
    renameSync(`${this.#file}.new`, this.#file);
  }
}
