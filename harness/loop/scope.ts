import type { Problem } from '../spec/problems.js';
import { hasJudge } from '../spec/recordings.js';
import { staticSchema } from '../spec/schemas/static.js';
import { sourceOfKey, type Spec } from '../spec/spec.js';
import { overrideAgent } from './agent-override.js';
import type { JobOptions } from './job.js';

/** The part of a spec that the command asks for. */
export function narrowed(spec: Spec, { validate, judging, agent }: JobOptions, problems: Problem[]): Spec {
  if (validate?.onlySemantic && !hasJudge(spec)) {
    problems.push({
      ...sourceOfKey(spec, 'validator'),
      message: 'The spec has no Tier 3.',
      remedy: 'Give it a "contract" and an enabled "validator".',
    });
  }
  if (!validate) return { ...spec, generator: overrideAgent(spec.generator, agent) };
  // `validate` is free, so it takes in Tier 3 only as replays.
  const validator = validate.onlySemantic || judging === 'frozen' ? spec.validator : undefined;
  const inPlace = { ...spec, validator, protectedPaths: [] };
  if (!validate.onlySemantic) return inPlace;
  return {
    ...inPlace,
    static: staticSchema.parse({}),
    constraints: { workspaces: [], forbiddenWorkspaces: [], forbiddenCommands: [] },
    commands: [],
    tests: { ...spec.tests, vitest: [], playwright: [] },
    smoke: spec.smoke && { ...spec.smoke, routes: [] },
  };
}

/** What the whole spec has and the verdict leaves out. */
export function caveatsOf(whole: Spec, part: Spec, { validate }: JobOptions): string[] {
  return [
    whole.contract && !hasJudge(part) && 'The contract is not graded: only Tiers 0-2 decide this verdict.',
    whole.chainValidation?.enabled && 'The chain is not checked.',
    validate &&
      !validate.onlySemantic &&
      whole.protectedPaths.length > 0 &&
      '"protectedPaths" is not checked: there is no earlier state to compare with.',
  ].filter((caveat) => typeof caveat === 'string');
}
