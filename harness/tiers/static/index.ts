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

type Kind = (spec: Spec) => StaticCheck[];

const KINDS: Kind[] = [fileChecks, jsonChecks, textChecks, secretChecks, constraintChecks, protectedChecks];

function tierOf(kinds: Kind[]): Tier {
  const checksOf = (spec: Spec): StaticCheck[] => kinds.flatMap((kind) => kind(spec));
  return {
    plan: (spec): Check[] => checksOf(spec).map(({ inspect: _inspect, ...check }) => ({ ...check, tier: 'static' })),

    async run({ spec, tree, changes, onStep }): Promise<TierResult> {
      onStep('files');
      tree.forgetTexts();
      const outcomes = checksOf(spec).map((check) => {
        const startedAt = performance.now();
        return outcomeOf(check.id, check.inspect(tree, changes), performance.now() - startedAt);
      });
      return { outcomes };
    },
  };
}

export const staticTier = tierOf(KINDS);

/** The commands run the agent's scripts, which could rewrite a protected test just before it is used. */
export const stillProtectedTier = tierOf([protectedChecks]);
