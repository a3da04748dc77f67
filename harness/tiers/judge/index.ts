import { failed, hiding, holds, notRun, outcomeOf, type Check, type Outcome } from '../../model/check.js';
import type { AssertionResult } from '../../model/results.js';
import { hasJudge, isCurrent, recordingFile } from '../../spec/resources/recordings.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { getsWallet } from '../../spec/signer.js';
import type { Spec } from '../../spec/spec.js';
import { SERVER_ID } from '../routes/checks.js';
import type { JudgeDesk, Tier, TierResult } from '../tier.js';
import { outcomeOfResult, semanticId } from './outcome.js';
import { replay } from './replay.js';
import { Stage } from './stage.js';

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
      ...hiding(assertion),
    })),

  // A judge is paid for only when nothing cheaper is left to mend.
  heldBackBy: (earlier) =>
    earlier.every(holds)
      ? undefined
      : `${(earlier.find(failed) ?? earlier.find((outcome) => !holds(outcome)))?.id} did not pass`,

  async run(context, shared): Promise<TierResult> {
    const { spec, judge: desk } = context;
    if (!desk || !spec.smoke || !shared.server) return { outcomes: [] };
    const startedAt = performance.now();
    const stage = new Stage(context, shared.server);
    const assertions = assertionsOf(spec);
    const resetDefect = await stage.reset();
    if (resetDefect)
      return { outcomes: assertions.map((assertion) => outcomeOf(semanticId(assertion), resetDefect, 0)) };

    const { results, judgeCalls } = await grade(stage, spec.smoke, desk, assertions).finally(() => stage.close());
    await shared.server.confirmAlive();
    shared.graded = [...results.values()];
    const outcomes = assertions.map((assertion) => {
      const result = results.get(assertion.id);
      return result ? outcomeOfResult(result, assertion, spec.semantic) : withoutResult(assertion, spec, desk);
    });
    const death = shared.server.defect();
    return {
      outcomes: death ? [...outcomes, outcomeOf(SERVER_ID, death, 0)] : outcomes,
      semantic: {
        serverUrl: shared.server.url,
        durationMs: Math.round(performance.now() - startedAt),
        judgeCalls,
        assertions: [...results.values()],
      },
    };
  },
};

/** Replays what is recorded, and calls the judge for the rest. */
async function grade(
  stage: Stage,
  smoke: Smoke,
  desk: JudgeDesk,
  assertions: Assertion[],
): Promise<{ results: Map<string, AssertionResult>; judgeCalls: number }> {
  const { onStep, chain, spec } = stage.context;
  const recorded = assertions.flatMap((assertion) => {
    const text = desk.recordings.get(assertion.id);
    return desk.mode !== 'rejudge' && isCurrent(text, assertion) ? [{ assertion, text }] : [];
  });
  if (recorded.length > 0) onStep('replaying');
  const spends = ({ assertion }: { assertion: Assertion }): boolean => getsWallet(spec, assertion);
  const free = recorded.filter((entry) => !spends(entry));
  const replayed = free.length > 0 ? await replay(stage, smoke, free) : [];
  // One at a time, so that none fails for what another has spent.
  for (const entry of recorded.filter(spends)) {
    await chain?.topUp();
    replayed.push(...(await replay(stage, smoke, [entry])));
  }
  const standing = replayed.filter(({ passed }) => passed || desk.mode === 'frozen');
  const results = new Map<string, AssertionResult>(standing.map((finding) => [finding.id, finding]));
  const open = assertions.filter(({ id }) => !results.has(id));
  if (open.length === 0 || desk.mode === 'frozen') return { results, judgeCalls: 0 };

  // The MCP packages are slow to load, and a run of replays needs none of them.
  const [{ judge }, { keepRecording }] = await Promise.all([import('./judge.js'), import('./recording.js')]);
  const failures = new Map(replayed.filter(({ passed }) => !passed).map(({ id, evidence }) => [id, evidence]));
  const note =
    'This passed once, and a replay of those steps now fails. Find out whether the app broke or only looks different.';
  onStep('judging');
  const { findings, calls, abort } = await judge(
    stage,
    desk,
    open,
    new Map([...failures].map(([id, evidence]) => [id, `${note}\n${evidence}`])),
  );
  for (const assertion of open) {
    const finding = findings.find(({ id }) => id === assertion.id);
    if (!finding) continue;
    const failedReplay = replayed.find(({ id }) => id === assertion.id);
    if (failedReplay && finding.passed && finding.basis !== 'verified') {
      const evidence = `${failedReplay.evidence}\nThe judge passed it with no verification, which cannot overrule a recording.`;
      results.set(assertion.id, { ...failedReplay, evidence });
      continue;
    }
    stage.context.signal.throwIfAborted();
    if (finding.passed) onStep(`recording ${assertion.id}`);
    const recording = finding.passed ? await keepRecording(finding, assertion, stage, desk.recordings) : undefined;
    const { steps: _steps, ...result } = finding;
    results.set(assertion.id, { ...result, recording, replayFailure: failures.get(assertion.id) });
  }
  if (abort) throw abort;
  return { results, judgeCalls: calls };
}

function withoutResult(assertion: Assertion, spec: Spec, { mode }: JudgeDesk): Outcome {
  if (mode !== 'frozen')
    return notRun(semanticId(assertion), 'the budget or the server ended before the judge came to it');
  const message = `${assertion.id} has no recording for its present text, and --frozen calls no judge.`;
  const details = `Run once without --frozen, and commit ${recordingFile(spec, assertion)}.`;
  return { ...outcomeOf(semanticId(assertion), { message, details }, 0), beyondRepair: true };
}
