import { RECIPE_FOLDER } from '../model/workspace-layout.js';
import { unusedRecipeFiles } from '../spec/recipe.js';
import { hasJudge } from '../spec/resources/recordings.js';
import { staticSchema } from '../spec/schemas/static.js';
import { chainOf, signedAssertions, usesRealNetwork } from '../spec/signer.js';
import type { Spec } from '../spec/spec.js';
import { overrideAgent } from './agent-override.js';
import type { JobOptions, ValidateOptions } from './job.js';

/** The spec as a run has it, with the flags that override its keys. */
export function specForRun(spec: Spec, { agent, policy = {} }: JobOptions): Spec {
  // The scripts that stay in a recipe's folder are part of its checks.
  const protectedPaths = [...spec.protectedPaths, ...(spec.seed?.from.kind === 'project' ? [RECIPE_FOLDER] : [])];
  const { after, stop, generator } = spec.escalation;
  return {
    ...spec,
    protectedPaths,
    generator: overrideAgent(spec.generator, agent),
    rollback: policy.rollback ?? spec.rollback,
    requireProof: policy.requireProof ?? spec.requireProof,
    allowTestChanges: policy.allowTestChanges ?? spec.allowTestChanges,
    escalation: { after: policy.escalateAfter ?? after, stop: policy.stopOnEscalation ?? stop, generator },
  };
}

/** The part of a spec that a validation checks. */
export function specForValidation(spec: Spec, validate: ValidateOptions, judging: JobOptions['judging']): Spec {
  // `validate` is free, so it takes in Tier 3 only as replays.
  const validator = validate.onlySemantic || judging === 'frozen' ? spec.validator : undefined;
  // Nor does it spend HBAR, unless Tier 3 was asked for and needs the signer.
  const isChainLeftOut = usesRealNetwork(spec) && !hasJudge({ validator });
  const chainValidation = isChainLeftOut ? { ...spec.chainValidation!, enabled: false } : spec.chainValidation;
  const inPlace = { ...spec, validator, chainValidation, protectedPaths: [], allowedPaths: [], review: [] };
  if (!validate.onlySemantic) return inPlace;
  return {
    ...inPlace,
    static: staticSchema.parse({}),
    constraints: { workspaces: [], forbiddenWorkspaces: [], forbiddenCommands: [] },
    output: undefined,
    skill: undefined,
    commands: [],
    tests: { ...spec.tests, vitest: [], playwright: [] },
    smoke: spec.smoke && { ...spec.smoke, routes: [], requests: undefined },
  };
}

/** What the whole spec has and the verdict leaves out. */
export function caveatsOf(whole: Spec, part: Spec): string[] {
  const unstated = signedAssertions(part)
    .filter(({ ledger }) => !ledger)
    .map(({ id }) => id);
  const unused = unusedRecipeFiles(whole);
  return [
    unused.length > 0 && `The recipe does not use ${unused.join(', ')}. Name such files in "validators" or "prompts".`,
    whole.contract && !hasJudge(part) && 'The contract is not graded: only Tiers 0-2 decide this verdict.',
    chainOf(whole) && !chainOf(part) && 'The chain is not checked: the app gets no network and no test signer.',
    hasJudge(part) &&
      !chainOf(whole) &&
      whole.contract?.assertions.some((assertion) => assertion.executableWithTestSigner) &&
      '"chainValidation" is off, so no "executableWithTestSigner" assertion is checked on a ledger.',
    unstated.length > 0 &&
      `Each of ${unstated.join(', ')} must leave a transaction on the ledger. List one that only connects or reads in "chainValidation.sendsNothing".`,
    chainOf(part)?.network === 'simulated' &&
      'The ledger is a simulated stand-in. Nothing was checked on a real Hedera network.',
  ].filter((caveat) => typeof caveat === 'string');
}
