import { realpathSync } from 'node:fs';
import { outcomeOf, type Check } from '../../model/check.js';
import type { Spec } from '../../spec/spec.js';
import { withheldMatcher } from '../../spec/withheld.js';
import type { Tier, TierResult } from '../tier.js';
import { Tree } from '../tree.js';
import { allowedPathsChecks } from './allowed-paths.js';
import { constraintChecks } from './constraints.js';
import { fileChecks } from './files.js';
import { jsonChecks } from './json.js';
import { outputPolicyChecks } from './output-policy.js';
import { protectedChecks } from './protected.js';
import { reviewChecks } from './review.js';
import { secretChecks } from './secrets.js';
import { skillChecks } from './skill.js';
import type { StaticCheck } from './static-check.js';
import { textChecks } from './text.js';

type Kind = (spec: Spec) => StaticCheck[];

const KINDS: Kind[] = [
  fileChecks,
  jsonChecks,
  textChecks,
  secretChecks,
  constraintChecks,
  protectedChecks,
  allowedPathsChecks,
  reviewChecks,
  outputPolicyChecks,
  skillChecks,
];

function tierOf(kinds: Kind[]): Tier {
  const checksOf = (spec: Spec): StaticCheck[] => kinds.flatMap((kind) => kind(spec));
  return {
    name: 'static',
    plan: (spec): Check[] =>
      checksOf(spec).map(({ inspect: _inspect, subject: _subject, ...check }) => ({ ...check, tier: 'static' })),

    blockedBy: () => undefined,

    async run({ spec, tree, changes, chosen, onStep }): Promise<TierResult> {
      onStep('files');
      tree.forgetTexts();
      // A project keeps the files that were withheld from its workspace, so a rule about one looks there.
      const isWithheld = changes && spec.seed?.from.kind === 'project' ? withheldMatcher(spec) : undefined;
      const treeFor = ({ subject }: StaticCheck): Tree =>
        subject && isWithheld?.(subject) ? new Tree(realpathSync(spec.root), [], spec.runs) : tree;
      const checks = checksOf(spec).filter(({ id }) => chosen.has(id));
      const outcomes = checks.map((check) => {
        const startedAt = performance.now();
        return outcomeOf(check.id, check.inspect(treeFor(check), changes), performance.now() - startedAt);
      });
      return { outcomes };
    },
  };
}

export const staticTier: Tier = { ...tierOf(KINDS), title: 'Tier 0: files' };

/** The commands run the agent's scripts, which could rewrite a protected test just before it is used. */
export const stillProtectedTier = tierOf([protectedChecks]);
