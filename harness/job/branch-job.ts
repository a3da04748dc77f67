import { RECIPE_FOLDER } from '../model/workspace-layout.js';
import type { Check } from '../model/check.js';
import { hasJudge } from '../spec/resources/recordings.js';
import type { Spec } from '../spec/spec.js';
import { firstFew } from '../system/text.js';
import { replayable } from '../tiers/judge/replayable.js';
import type { Branch } from '../workspace/branch.js';
import { overrideAgent } from './agent-override.js';

export function briefOf({ messages, base }: Branch): string {
  return messages || `The uncommitted changes since ${base}`;
}

/** A branch is checked as a run's work is, from its merge base. Edits to the recipe are judged in `changed-checks.ts`. */
export function specForBranch(spec: Spec, branch: Branch, agent: string | undefined): Spec {
  const seed = {
    preflight: [],
    excludeFromArtifact: [],
    ...spec.seed,
    from: { kind: 'project', path: spec.root, commit: branch.mergeBase } as const,
  };
  const protectedPaths = spec.protectedPaths.filter((entry) => entry !== RECIPE_FOLDER);
  const planner = agent === undefined ? undefined : overrideAgent(spec.planner ?? spec.generator, { agent });
  return {
    ...spec,
    planner,
    validator: planner && hasJudge(spec) ? planner : spec.validator,
    seed,
    protectedPaths,
    prd: [{ file: spec.file, text: briefOf(branch) }],
    humanGate: false,
    escalation: { stop: false },
  };
}

/** No model is called, so an assertion with no recording is left out, and named. */
export function checksForBranch(
  planned: Check[],
  spec: Spec,
  recordings: Map<string, string>,
): { checks: Check[]; notChecked: string[] } {
  const checks = replayable(planned, spec, recordings);
  const leftOut = planned.filter((check) => !checks.includes(check)).map(({ id }) => id);
  return {
    checks,
    notChecked: leftOut.length > 0 ? [`These have no recording, and need a judge: ${firstFew(leftOut, 20)}.`] : [],
  };
}
