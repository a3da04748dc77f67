import {
  failed,
  hiddenFields,
  holds,
  notRun,
  outcomeOf,
  type Check,
  type Defect,
  type Outcome,
} from '../../model/check.js';
import { hasJudge, recordingFile } from '../../spec/resources/recordings.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import type { Spec } from '../../spec/spec.js';
import { SERVER_ID } from '../routes/checks.js';
import type { JudgeAdapter, Tier, TierResult } from '../tier.js';
import { AppUnderTest } from './app-under-test.js';
import { grade } from './grade.js';
import { outcomeOfResult, semanticId } from './outcome.js';
import { AppWroteFiles } from './session/tree-guard.js';

function assertionsOf(spec: Spec): Assertion[] {
  return hasJudge(spec) ? (spec.contract?.assertions ?? []) : [];
}

export const judgeTier: Tier = {
  name: 'semantic',
  title: 'Tier 3: contract',
  overturns: [SERVER_ID],
  plan: (spec): Check[] =>
    assertionsOf(spec).map((assertion) => ({
      id: semanticId(assertion),
      tier: 'semantic',
      description: `${assertion.id}: ${assertion.statement}`,
      source: assertion.source,
      cost: 'model',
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
    const assertions = assertionsOf(spec).filter((assertion) => context.chosen.has(semanticId(assertion)));
    const failAll = (defect: Defect): TierResult => ({
      outcomes: assertions.map((assertion) => outcomeOf(semanticId(assertion), defect, 0)),
    });
    const resetDefect = await app.reset();
    if (resetDefect) return failAll(resetDefect);

    const graded = await grade(app, adapter, assertions)
      .finally(() => app.close())
      .catch((error: unknown) => (error instanceof AppWroteFiles ? error : Promise.reject(error)));
    if (graded instanceof AppWroteFiles) {
      await adapter.restore(graded.files);
      return failAll(graded.defect);
    }
    const { results, judgeCalls } = graded;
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
        assertions: assertions
          .flatMap(({ id }) => results.get(id) ?? [])
          .map(({ diagnostics: _inOutcome, ...result }) => result),
      },
    };
  },
};

function withoutResult(assertion: Assertion, spec: Spec, { mode }: JudgeAdapter): Outcome {
  if (mode !== 'frozen')
    return notRun(semanticId(assertion), 'the budget or the server ended before the judge came to it');
  const message = `${assertion.id} has no recording for its present text, and --frozen calls no judge.`;
  const details = `Run once without --frozen, and commit ${recordingFile(spec, assertion)}.`;
  return { ...outcomeOf(semanticId(assertion), { message, details }, 0), beyondRepair: true };
}
