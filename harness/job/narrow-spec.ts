import { idsOf, type Check } from '../model/check.js';
import { RECIPE_FOLDER } from '../model/workspace-layout.js';
import { pluginsOf } from '../plugins/index.js';
import { unusedRecipeFiles } from '../spec/recipe.js';
import { EVERY_FILE } from '../spec/schemas/policy.js';
import type { Spec } from '../spec/spec.js';
import { withoutDependants } from '../tiers/choose.js';
import { isOfPlugin } from '../tiers/index.js';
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
    allowTestChanges: policy.allowTestChanges ? [EVERY_FILE] : spec.allowTestChanges,
    escalation: { after: policy.escalateAfter ?? after, stop: policy.stopOnEscalation ?? stop, generator },
  };
}

/** `validate` is free, so it takes in Tier 3 only as replays. */
export function isJudgedUnder({ onlySemantic }: ValidateOptions, judging: JobOptions['judging']): boolean {
  return onlySemantic === true || judging === 'frozen';
}

export function hasPaidPlugin(spec: Spec): boolean {
  return pluginsOf(spec).some((plugin) => plugin.switchedOff?.(spec));
}

/** A validation sets up no plugin that is paid for, unless Tier 3 was asked for and may need it. */
export function specForValidation(spec: Spec, isJudged: boolean): Spec {
  return isJudged ? spec : Object.assign({ ...spec }, ...pluginsOf(spec).map((plugin) => plugin.switchedOff?.(spec)));
}

/** The checks of a validation. It has no earlier state, and `validate-semantic` takes the app as built. */
export function checksForValidation(checks: Check[], { onlySemantic }: ValidateOptions, isJudged: boolean): Check[] {
  if (!onlySemantic)
    return withoutDependants(checks, ({ tier, readsChange }) => readsChange || (tier === 'semantic' && !isJudged));
  const startsApp = ({ id }: Check): boolean => /^(playwright:server$|reset$|login:|service:)/.test(id);
  const contract = new Set(idsOf(checks.filter(({ tier }) => tier === 'semantic')));
  const followsContract = ({ id, needs = [] }: Check): boolean => [id, ...needs].some((each) => contract.has(each));
  return checks.filter((check) => startsApp(check) || followsContract(check) || (isOfPlugin(check) && check.prepares));
}

/** What the whole spec has and the verdict leaves out. */
export function caveatsOf(whole: Spec, part: Spec, isJudged: boolean): string[] {
  const unused = unusedRecipeFiles(whole);
  return [
    unused.length > 0 && `The recipe does not use ${unused.join(', ')}. Name such files in "validators" or "prompts".`,
    part.smoke?.server.external &&
      `The pages are those of the server at ${part.smoke.server.url}, and say nothing of any commit.`,
    whole.contract && !isJudged && 'The contract is not graded: only Tiers 0-2 decide this verdict.',
    ...pluginsOf(part).flatMap((plugin) => plugin.caveats?.(whole, part, isJudged) ?? []),
  ].filter((caveat) => typeof caveat === 'string');
}
