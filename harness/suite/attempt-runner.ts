import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Vitest } from 'vitest/node';
import type { Job } from '../job/job.js';
import type { AttemptRequest, AttemptResult } from '../loop/host.js';
import { holds } from '../model/check.js';
import { isolatedViteConfig, NO_TRANSFORM_CACHE } from '../system/vite-config.js';
import { compileSuite } from './compile.js';
import { ANSWER_KEY } from './protocol.js';
import { RepairReporter } from './repair-reporter.js';

const SUITE_FILE = 'suite.js';
const PROCESS_EVENTS = ['SIGINT', 'SIGTERM', 'exit', 'unhandledRejection'];

/** Runs each attempt as the spec's own suite, in a Vitest inside the loop's process. */
export class AttemptRunner {
  readonly #reporter = new RepairReporter();
  #vitest: Promise<Vitest> | undefined;

  constructor(
    private readonly job: Job,
    private readonly cache: string,
  ) {}

  async run(request: AttemptRequest): Promise<AttemptResult> {
    // Vitest starts while the tiers work. Their abort is thrown here, not shown as a test.
    const starting = (this.#vitest ??= this.#start());
    starting.catch(() => {});
    const outcomes = await request.runChecks();
    const vitest = await starting;
    // The pages that are found may differ from one attempt to the next.
    const { file, plugins } = this.job.spec;
    const suite = path.join(this.cache, SUITE_FILE);
    writeFileSync(suite, compileSuite(file, { checks: request.checks, plugins }));
    vitest.invalidateFile(suite);
    vitest.provide(ANSWER_KEY, { ending: { kind: outcomes.every(holds) ? 'passed' : 'failed' }, outcomes });
    Object.assign(this.#reporter, { request, result: undefined });
    const { testModules, unhandledErrors } = await vitest.runTestSpecifications([
      vitest.getRootProject().createSpecification(suite),
    ]);
    const [error] = [...unhandledErrors, ...testModules.flatMap((module) => module.errors())];
    if (error || !this.#reporter.result) throw new Error("The attempt's suite did not run.", { cause: error });
    return this.#reporter.result;
  }

  async close(): Promise<void> {
    await (await this.#vitest)?.close();
  }

  async #start(): Promise<Vitest> {
    const { createVitest } = await import('vitest/node');
    const emitter: NodeJS.EventEmitter = process;
    const own = new Set(PROCESS_EVENTS.flatMap((event) => emitter.listeners(event)));
    // Its listeners would exit 1 ms after a signal, before the run has shut down. It adds them as it is constructed.
    const starting = createVitest(
      'test',
      {
        ...NO_TRANSFORM_CACHE,
        config: false,
        root: this.cache,
        include: [SUITE_FILE],
        exclude: [],
        watch: false,
        cache: false,
        pool: 'threads',
        reporters: [this.#reporter],
      },
      isolatedViteConfig(path.join(this.cache, 'vite')),
    );
    for (const event of PROCESS_EVENTS) {
      for (const listener of emitter.listeners(event))
        if (!own.has(listener)) emitter.off(event, listener as () => void);
    }
    const vitest = await starting;
    await vitest.standalone();
    return vitest;
  }
}
