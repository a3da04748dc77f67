import type { AssertionResult } from '../../model/results.js';
import { isCurrent } from '../../spec/resources/recordings.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import { walletFor } from '../provisions.js';
import type { JudgeAdapter } from '../tier.js';
import type { AppUnderTest } from './app-under-test.js';
import { replay } from './recordings/replay.js';
import { replayFree } from './recordings/side-by-side.js';
import { failsAgain } from './recordings/reproduction.js';

type Results = Map<string, AssertionResult>;

/** Replays the judge's earlier failures and passes, and calls it for the rest. */
export async function grade(
  app: AppUnderTest,
  adapter: JudgeAdapter,
  assertions: Assertion[],
): Promise<{ results: Results; judgeCalls: number }> {
  const { mode, failures, disputes, recordings } = adapter;
  if (mode === 'frozen') {
    const retried = await replayFailures(app, adapter.replaysFailures ? assertions : [], failures);
    const others = assertions.filter(({ id }) => !retried.has(id));
    return {
      results: new Map([...retried, ...(await replayAll(app, others, (id) => recordings.get(id)))]),
      judgeCalls: 0,
    };
  }
  const isRejudged = (id: string): boolean => mode === 'rejudge' || (mode !== 'replay' && mode.rejudge.includes(id));
  const replayable = assertions.filter(({ id }) => !isRejudged(id));
  const results: Results = new Map();
  const failedReplays: Results = new Map();

  const retried = await replayFailures(app, replayable, failures);
  for (const { id, hidden = false } of replayable) {
    const result = retried.get(id);
    const setting = { isHidden: hidden, isReset: app.resetCommand !== undefined };
    if (result?.reproduction && !disputes.has(id) && failsAgain(result.reproduction, result, setting))
      results.set(id, result);
  }
  const undecided = replayable.filter(({ id }) => !results.has(id));
  for (const [id, result] of await replayAll(app, undecided, (each) => recordings.get(each))) {
    if (!result.passed) failedReplays.set(id, result);
    // A recording from before the judge's failure may not cover it.
    else if (!retried.has(id) && !failures.get(id)?.findings) results.set(id, result);
  }

  const open = assertions.filter(({ id }) => !results.has(id));
  if (open.length === 0) return { results, judgeCalls: 0 };
  // The MCP packages are slow to load, and a run of replays needs none of them.
  const { judgeInGroups } = await import('./judge-in-groups.js');
  const judged = await judgeInGroups(app, adapter, open, { failedReplays, retried });
  return { results: new Map([...results, ...judged.results]), judgeCalls: judged.calls };
}

/** One that fails again keeps its steps and its findings, for the next attempt. */
async function replayFailures(app: AppUnderTest, assertions: Assertion[], failures: Results): Promise<Results> {
  const results = await replayAll(app, assertions, (id) => failures.get(id)?.reproduction?.code);
  for (const [id, result] of results) {
    const { reproduction, findings, failsByFinding } = failures.get(id)!;
    if (!result.passed) results.set(id, { ...result, reproduction, findings, failsByFinding });
  }
  return results;
}

async function replayAll(
  app: AppUnderTest,
  assertions: Assertion[],
  textOf: (id: string) => string | undefined,
): Promise<Results> {
  const { onStep } = app.context;
  const recorded = assertions.flatMap((assertion) => {
    const text = textOf(assertion.id);
    return isCurrent(text, assertion) ? [{ assertion, text }] : [];
  });
  if (recorded.length > 0) onStep('replaying');
  const spends = ({ assertion }: { assertion: Assertion }): boolean => walletFor(app.context, assertion) !== undefined;
  const free = recorded.filter((entry) => !spends(entry));
  const replayed = await replayFree(app, free);
  // One at a time, so that none fails for what another has spent.
  for (const entry of recorded.filter(spends)) replayed.push(...(await replay(app, [entry])));
  return new Map(replayed.map((result) => [result.id, result]));
}
