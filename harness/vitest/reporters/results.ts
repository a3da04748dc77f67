import type { Reporter, TestCase, TestModule, TestSpecification, Vitest } from 'vitest/node';
import type { HarnessMeta } from '../../suite/protocol.js';
import type { Session } from '../session.js';
import { endFirstRun } from '../watch/index.js';

/** Runs beside the user's reporters, and corrects what they would otherwise get wrong about a spec. */
export class ResultsReporter implements Reporter {
  constructor(
    private readonly session: Session,
    private readonly vitest: Vitest,
  ) {}

  onTestRunStart(specifications: readonly TestSpecification[]): void {
    this.session.watch?.onRunStart(specifications.map(({ moduleId }) => moduleId));
  }

  onWatcherStart(): void {
    endFirstRun();
    this.session.watch?.onRunEnd();
  }

  onTestCaseResult(test: TestCase): void {
    // A test only shows an outcome, in no time; the check's own duration is the one to report. `task` is internal.
    const { result } = (test as unknown as { task: { result?: { duration?: number } } }).task;
    const outcome = (test.meta() as HarnessMeta).outcome;
    if (result && outcome) result.duration = outcome.durationMs;
  }

  onTestModuleEnd(module: TestModule): void {
    const tests = [...module.children.allTests()];
    for (const test of tests) this.onTestCaseResult(test);
    // The check that `-t` asks for may be the one that a mistake dropped, and a run of no test exits with 0.
    const mistakes = this.session.mistakesOf(module.moduleId);
    if (mistakes && this.vitest.getGlobalTestNamePattern() && tests.every(({ options }) => options.mode === 'skip')) {
      this.vitest.logger.error(mistakes);
      process.exitCode = 1;
    }
  }
}
