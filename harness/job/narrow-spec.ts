import type { Check } from '../model/check.js';
import { RECIPE_FOLDER } from '../model/workspace-layout.js';
import { unusedRecipeFiles } from '../spec/recipe.js';
import { hasJudge } from '../spec/resources/recordings.js';
import { EVERY_FILE } from '../spec/schemas/policy.js';
import { chainOf, signedAssertions, usesRealNetwork } from '../spec/signer.js';
import type { Spec } from '../spec/spec.js';
import { withoutDependants } from '../tiers/choose.js';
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

/** A validation spends no HBAR, unless Tier 3 was asked for and needs the signer. Its app then gets no network. */
export function specForValidation(spec: Spec, isJudged: boolean): Spec {
  if (!usesRealNetwork(spec) || (isJudged && hasJudge(spec))) return spec;
  return { ...spec, chainValidation: { ...spec.chainValidation!, enabled: false } };
}

/** The checks of a validation. It has no earlier state, and `validate-semantic` takes the app as built. */
export function checksForValidation(checks: Check[], { onlySemantic }: ValidateOptions, isJudged: boolean): Check[] {
  if (!onlySemantic)
    return withoutDependants(checks, ({ tier, readsChange }) => readsChange || (tier === 'semantic' && !isJudged));
  const startsApp = ({ id }: Check): boolean => /^(playwright:server$|reset$|login:|service:)/.test(id);
  return checks.filter((check) => startsApp(check) || check.tier === 'semantic' || check.tier === 'chain');
}

/** What the whole spec has and the verdict leaves out. */
export function caveatsOf(whole: Spec, part: Spec, isJudged: boolean): string[] {
  const unstated = (isJudged ? signedAssertions(part) : []).filter(({ ledger }) => !ledger).map(({ id }) => id);
  const unused = unusedRecipeFiles(whole);
  return [
    unused.length > 0 && `The recipe does not use ${unused.join(', ')}. Name such files in "validators" or "prompts".`,
    whole.contract && !isJudged && 'The contract is not graded: only Tiers 0-2 decide this verdict.',
    chainOf(whole) && !chainOf(part) && 'The chain is not checked: the app gets no network and no test signer.',
    isJudged &&
      !chainOf(whole) &&
      whole.contract?.assertions.some((assertion) => assertion.executableWithTestSigner) &&
      '"chainValidation" is off, so no "executableWithTestSigner" assertion is checked on a ledger.',
    unstated.length > 0 &&
      `Each of ${unstated.join(', ')} must leave a transaction on the ledger. List one that only connects or reads in "chainValidation.sendsNothing".`,
    chainOf(part)?.network === 'simulated' &&
      'The ledger is a simulated stand-in. Nothing was checked on a real Hedera network.',
  ].filter((caveat) => typeof caveat === 'string');
}
