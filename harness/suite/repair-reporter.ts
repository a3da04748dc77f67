import type { Reporter, TestModule } from 'vitest/node';
import type { AttemptRequest, AttemptResult } from '../loop/host.js';
import { earnsRepair, settle } from '../model/check.js';
import type { HarnessMeta } from './protocol.js';

/** Reads an attempt's suite as any reporter would, and turns its failing tests into the next prompt. */
export class RepairReporter implements Reporter {
  request: AttemptRequest | undefined;
  result: AttemptResult | undefined;

  onTestRunEnd(modules: readonly TestModule[]): void {
    if (!this.request) return;
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const outcomes = settle(
      this.request.checks,
      tests.flatMap((test) => (test.meta() as HarnessMeta).outcome ?? []),
    );
    const failingIds = new Set(tests.filter((test) => test.result().state === 'failed').map((test) => test.name));
    const failures = outcomes.filter((outcome) => failingIds.has(outcome.id) && earnsRepair(outcome));
    this.result = {
      outcomes,
      repairPrompt: failures.length > 0 ? this.request.promptFor(failures, outcomes) : undefined,
    };
  }
}
