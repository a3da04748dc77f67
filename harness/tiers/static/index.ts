import { outcomeOf, type Check } from '../../spec/check.js';
import type { Spec } from '../../spec/spec.js';
import type { Tier, TierResult } from '../tier.js';
import { constraintChecks } from './constraints.js';
import { fileChecks } from './files.js';
import { jsonChecks } from './json.js';
import { secretChecks } from './secrets.js';
import type { StaticCheck } from './static-check.js';
import { textChecks } from './text.js';

const KINDS: ((spec: Spec) => StaticCheck[])[] = [fileChecks, jsonChecks, textChecks, secretChecks, constraintChecks];

export const staticTier: Tier = {
  plan: (spec): Check[] =>
    KINDS.flatMap((kind) => kind(spec)).map(({ id, description, source }) => ({
      id,
      tier: 'static',
      description,
      source,
    })),

  async run({ spec, tree, onStep }): Promise<TierResult> {
    onStep('files');
    const outcomes = KINDS.flatMap((kind) => kind(spec)).map((check) => {
      const startedAt = performance.now();
      return outcomeOf(check.id, check.inspect(tree), performance.now() - startedAt);
    });
    return { outcomes };
  },
};
