import type { AssertionResult } from '../../model/results.js';
import { isCurrent } from '../../spec/resources/recordings.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import { getsWallet } from '../../spec/signer.js';
import type { JudgeAdapter } from '../tier.js';
import type { AppUnderTest } from './app-under-test.js';
import { replay } from './recordings/replay.js';
import { failsAgain } from './recordings/reproduction.js';

const REPLAY_FAILED =
  'This passed once, and a replay of those steps now fails. Find out whether the app broke or only looks different.';

type Results = Map<string, AssertionResult>;

/** Replays the judge's earlier failures and passes, and calls it for the rest. */
export async function grade(
  app: AppUnderTest,
  adapter: JudgeAdapter,
  assertions: Assertion[],
): Promise<{ results: Results; judgeCalls: number }> {
  const { mode, reproductions, recordings } = adapter;
  const results: Results = new Map();
  const open = (): Assertion[] => assertions.filter(({ id }) => !results.has(id));

  const retried = await replayAll(app, mode === 'replay' ? assertions : [], (id) => reproductions.get(id)?.code);
  for (const [id, result] of retried) {
    const reproduction = reproductions.get(id)!;
    const isHidden = assertions.some((each) => each.id === id && each.hidden);
    if (failsAgain(reproduction, result, { isHidden, isReset: app.resetCommand !== undefined }))
      results.set(id, { ...result, reproduction });
  }
  const replayed = await replayAll(app, mode === 'rejudge' ? [] : open(), (id) => recordings.get(id));
  // A recording from before the judge's failure may not cover it.
  for (const [id, result] of replayed)
    if (mode === 'frozen' || (result.passed && !retried.has(id))) results.set(id, result);

  const failures: Results = new Map([...replayed].filter(([, { passed }]) => !passed));
  const needsJudge = open().length > 0 && mode !== 'frozen';
  return { results, judgeCalls: needsJudge ? await judge(app, adapter, open(), failures, results) : 0 };
}

async function replayAll(
  app: AppUnderTest,
  assertions: Assertion[],
  textOf: (id: string) => string | undefined,
): Promise<Results> {
  const { onStep, chain, spec } = app.context;
  const recorded = assertions.flatMap((assertion) => {
    const text = textOf(assertion.id);
    return isCurrent(text, assertion) ? [{ assertion, text }] : [];
  });
  if (recorded.length > 0) onStep('replaying');
  const spends = ({ assertion }: { assertion: Assertion }): boolean => getsWallet(spec, assertion);
  const free = recorded.filter((entry) => !spends(entry));
  const replayed = free.length > 0 ? await replay(app, free) : [];
  // One at a time, so that none fails for what another has spent.
  for (const entry of recorded.filter(spends)) {
    await chain?.topUp();
    replayed.push(...(await replay(app, [entry])));
  }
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
  const [{ askJudge }, { RecordingSaver }] = await Promise.all([
    import('./session/ask-judge.js'),
    import('./recordings/save.js'),
  ]);
  const saver = new RecordingSaver(app, assertions, adapter);
  const notes = new Map([...failedReplays].map(([id, { evidence }]) => [id, `${REPLAY_FAILED}\n${evidence}`]));
  onStep('judging');
  const { verdicts, calls, abort } = await askJudge(app, adapter, assertions, notes, (each) => saver.startEarly(each));
  for (const { id } of assertions) {
    const verdict = verdicts.find((each) => each.id === id);
    if (!verdict) continue;
    const failedReplay = failedReplays.get(id);
    if (failedReplay && verdict.passed && verdict.basis !== 'verified') {
      const evidence = `${failedReplay.evidence}\nThe judge passed it with no verification, which cannot overrule a recording.`;
      results.set(id, { ...failedReplay, evidence });
      continue;
    }
    signal.throwIfAborted();
    if (verdict.passed) onStep(`recording ${id}`);
    const recording = verdict.passed ? await saver.save(verdict) : undefined;
    const { script: _script, ...result } = verdict;
    results.set(id, { ...result, recording, replayFailure: failedReplay?.evidence });
  }
  if (abort) throw abort;
  return calls;
}
