import { failed, hiddenFields, holds, notRun, outcomeOf, type Check, type Outcome } from '../../model/check.js';
import type { AssertionResult } from '../../model/results.js';
import { hasJudge, isCurrent, recordingFile } from '../../spec/resources/recordings.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import { getsWallet } from '../../spec/signer.js';
import type { Spec } from '../../spec/spec.js';
import { SERVER_ID } from '../routes/checks.js';
import type { JudgeAdapter, Tier, TierResult } from '../tier.js';
import { AppUnderTest } from './app-under-test.js';
import { outcomeOfResult, semanticId } from './outcome.js';
import { replay } from './recordings/replay.js';

function assertionsOf(spec: Spec): Assertion[] {
  return hasJudge(spec) ? (spec.contract?.assertions ?? []) : [];
}

export const judgeTier: Tier = {
  name: 'semantic',
  title: 'Tier 3: contract',
  needsJudge: true,
  plan: (spec): Check[] =>
    assertionsOf(spec).map((assertion) => ({
      id: semanticId(assertion),
      tier: 'semantic',
      description: `${assertion.id}: ${assertion.statement}`,
      source: assertion.source,
      ...hiddenFields(assertion),
    })),

  // A judge is paid for only when nothing cheaper is left to fix.
  blockedBy: (earlier) =>
    earlier.every(holds)
      ? undefined
      : `${(earlier.find(failed) ?? earlier.find((outcome) => !holds(outcome)))?.id} did not pass`,

  async run(context, shared): Promise<TierResult> {
    const { spec, judge: adapter } = context;
    if (!adapter || !spec.smoke || !shared.server) return { outcomes: [] };
    const startedAt = performance.now();
    const app = new AppUnderTest(context, shared.server);
    const assertions = assertionsOf(spec);
    const resetDefect = await app.reset();
    if (resetDefect)
      return { outcomes: assertions.map((assertion) => outcomeOf(semanticId(assertion), resetDefect, 0)) };

    const { results, judgeCalls } = await grade(app, adapter, assertions).finally(() => app.close());
    await shared.server.confirmAlive();
    shared.graded = [...results.values()];
    const outcomes = assertions.map((assertion) => {
      const result = results.get(assertion.id);
      return result ? outcomeOfResult(result, assertion, spec.semantic) : withoutResult(assertion, spec, adapter);
    });
    const death = shared.server.defect();
    return {
      outcomes: death ? [...outcomes, outcomeOf(SERVER_ID, death, 0)] : outcomes,
      semantic: {
        serverUrl: shared.server.url,
        durationMs: Math.round(performance.now() - startedAt),
        judgeCalls,
        assertions: [...results.values()].map(({ diagnostics: _inOutcome, ...result }) => result),
      },
    };
  },
};

/** Replays what is recorded, and calls the judge for the rest. */
async function grade(
  app: AppUnderTest,
  adapter: JudgeAdapter,
  assertions: Assertion[],
): Promise<{ results: Map<string, AssertionResult>; judgeCalls: number }> {
  const { onStep, chain, spec } = app.context;
  const recorded = assertions.flatMap((assertion) => {
    const text = adapter.recordings.get(assertion.id);
    return adapter.mode !== 'rejudge' && isCurrent(text, assertion) ? [{ assertion, text }] : [];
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
  const final = replayed.filter(({ passed }) => passed || adapter.mode === 'frozen');
  const results = new Map<string, AssertionResult>(final.map((result) => [result.id, result]));
  const open = assertions.filter(({ id }) => !results.has(id));
  if (open.length === 0 || adapter.mode === 'frozen') return { results, judgeCalls: 0 };

  // The MCP packages are slow to load, and a run of replays needs none of them.
  const [{ askJudge }, { saveRecording }] = await Promise.all([
    import('./session/ask-judge.js'),
    import('./recordings/save.js'),
  ]);
  const failures = new Map(replayed.filter(({ passed }) => !passed).map(({ id, evidence }) => [id, evidence]));
  const note =
    'This passed once, and a replay of those steps now fails. Find out whether the app broke or only looks different.';
  const notes = new Map([...failures].map(([id, evidence]) => [id, `${note}\n${evidence}`]));
  onStep('judging');
  const { verdicts, calls, abort } = await askJudge(app, adapter, open, notes);
  for (const assertion of open) {
    const verdict = verdicts.find(({ id }) => id === assertion.id);
    if (!verdict) continue;
    const failedReplay = replayed.find(({ id }) => id === assertion.id);
    if (failedReplay && verdict.passed && verdict.basis !== 'verified') {
      const evidence = `${failedReplay.evidence}\nThe judge passed it with no verification, which cannot overrule a recording.`;
      results.set(assertion.id, { ...failedReplay, evidence });
      continue;
    }
    app.context.signal.throwIfAborted();
    if (verdict.passed) onStep(`recording ${assertion.id}`);
    const recording = verdict.passed ? await saveRecording(verdict, assertion, app, adapter.recordings) : undefined;
    const { steps: _steps, ...result } = verdict;
    results.set(assertion.id, { ...result, recording, replayFailure: failures.get(assertion.id) });
  }
  if (abort) throw abort;
  return { results, judgeCalls: calls };
}

function withoutResult(assertion: Assertion, spec: Spec, { mode }: JudgeAdapter): Outcome {
  if (mode !== 'frozen')
    return notRun(semanticId(assertion), 'the budget or the server ended before the judge came to it');
  const message = `${assertion.id} has no recording for its present text, and --frozen calls no judge.`;
  const details = `Run once without --frozen, and commit ${recordingFile(spec, assertion)}.`;
  return { ...outcomeOf(semanticId(assertion), { message, details }, 0), beyondRepair: true };
}
