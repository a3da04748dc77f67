import { outcomeOf, type Check } from '../../spec/check.js';
import type { Spec } from '../../spec/spec.js';
import type { Tier, TierResult } from '../tier.js';
import { constraintChecks } from './constraints.js';
import { fileChecks } from './files.js';
import { jsonChecks } from './json.js';
import { protectedChecks } from './protected.js';
import { secretChecks } from './secrets.js';
import type { StaticCheck } from './static-check.js';
import { textChecks } from './text.js';

const KINDS: ((spec: Spec) => StaticCheck[])[] = [
  fileChecks,
  jsonChecks,
  textChecks,
  secretChecks,
  constraintChecks,
  protectedChecks,
];

export const staticTier: Tier = {
  plan: (spec): Check[] =>
    KINDS.flatMap((kind) => kind(spec)).map(({ inspect: _inspect, ...check }) => ({ ...check, tier: 'static' })),

  async run({ spec, tree, changes, onStep }): Promise<TierResult> {
    onStep('files');
    const outcomes = KINDS.flatMap((kind) => kind(spec)).map((check) => {
      const startedAt = performance.now();
      return outcomeOf(check.id, check.inspect(tree, changes), performance.now() - startedAt);
    });
    return { outcomes };
  },
};
