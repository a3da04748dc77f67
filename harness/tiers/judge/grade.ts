import type { AssertionResult } from '../../model/results.js';
import { isCurrent } from '../../spec/resources/recordings.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import { walletFor } from '../provisions.js';
import type { JudgeAdapter } from '../tier.js';
import type { AppUnderTest } from './app-under-test.js';
import { replay } from './recordings/replay.js';
import { failsAgain } from './recordings/reproduction.js';

const REPLAY_FAILED =
  'This passed once, and a replay of those steps now fails. Find out whether the app broke or only looks different.';
const NOT_OVERRULED = 'The judge passed it with no verification that could fail, which cannot overrule a recording.';

type Results = Map<string, AssertionResult>;

/** Replays the judge's earlier failures and passes, and calls it for the rest. */
export async function grade(
  app: AppUnderTest,
  adapter: JudgeAdapter,
  assertions: Assertion[],
): Promise<{ results: Results; judgeCalls: number }> {
  const { mode, reproductions, recordings } = adapter;
  if (mode === 'frozen')
    return { results: await replayAll(app, assertions, (id) => recordings.get(id)), judgeCalls: 0 };
  const results: Results = new Map();
  const failedReplays: Results = new Map();
  const open = (): Assertion[] => assertions.filter(({ id }) => !results.has(id));

  if (mode === 'replay') {
    const retried = await replayAll(app, assertions, (id) => reproductions.get(id)?.code);
    for (const { id, hidden = false } of assertions) {
      const [result, reproduction] = [retried.get(id), reproductions.get(id)!];
      if (result && failsAgain(reproduction, result, { isHidden: hidden, isReset: app.resetCommand !== undefined }))
        results.set(id, { ...result, reproduction });
    }
    for (const [id, result] of await replayAll(app, open(), (each) => recordings.get(each))) {
      if (!result.passed) failedReplays.set(id, result);
      // A recording from before the judge's failure may not cover it.
      else if (!retried.has(id)) results.set(id, result);
    }
  }
  return { results, judgeCalls: open().length > 0 ? await judge(app, adapter, open(), failedReplays, results) : 0 };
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
  const replayed = free.length > 0 ? await replay(app, free) : [];
  // One at a time, so that none fails for what another has spent.
  for (const entry of recorded.filter(spends)) replayed.push(...(await replay(app, [entry])));
  return new Map(replayed.map((result) => [result.id, result]));
}

/** Adds the judge's verdicts to `results`, records its passes, and gives the number of its calls. */
async function judge(
  app: AppUnderTest,
  adapter: JudgeAdapter,
  assertions: Assertion[],
  failedReplays: Results,
  results: Results,
): Promise<number> {
  const { onStep, signal } = app.context;
  // The MCP packages are slow to load, and a run of replays needs none of them.
  const [{ askJudge }, { Vetting }, { saveRecording }] = await Promise.all([
    import('./session/ask-judge.js'),
    import('./recordings/vetting.js'),
    import('./recordings/save.js'),
  ]);
  const failedRecordings = new Map([...adapter.recordings].filter(([id]) => failedReplays.has(id)));
  const vetting = new Vetting(app, assertions, failedRecordings);
  const notes = new Map([...failedReplays].map(([id, { evidence }]) => [id, `${REPLAY_FAILED}\n${evidence}`]));
  onStep('judging');
  const { verdicts, calls, abort } = await askJudge(app, adapter, assertions, notes, vetting);
  for (const assertion of assertions) {
    const { id } = assertion;
    const verdict = verdicts.find((each) => each.id === id);
    if (!verdict) continue;
    signal.throwIfAborted();
    const { script: _script, wasRefused, ...result } = verdict;
    const failedReplay = failedReplays.get(id);
    if (failedReplay && (wasRefused || (verdict.passed && verdict.basis !== 'verified'))) {
      results.set(id, { ...failedReplay, evidence: `${failedReplay.evidence}\n${NOT_OVERRULED}` });
      continue;
    }
    const flaw = await vetting.flawOf(verdict);
    const recording = verdict.passed ? saveRecording(app.context, adapter, { assertion, verdict, flaw }) : undefined;
    results.set(id, { ...result, recording, replayFailure: failedReplay?.evidence });
  }
  if (abort) throw abort;
  return calls;
}
