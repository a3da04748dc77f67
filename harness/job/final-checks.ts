import { CLEAN_ROOM_ID, ORIGINAL_TESTS_ID, PROOF_ID, type Check } from '../model/check.js';
import { EVERY_FILE } from '../spec/schemas/policy.js';
import type { Spec } from '../spec/spec.js';
import { TEST_CHANGES_FILE } from '../model/workspace-layout.js';

export const CLEAN_ROOM_CHECK: Check = {
  id: CLEAN_ROOM_ID,
  tier: 'clean-room',
  description: 'All of the above also holds in a fresh checkout of the files that git does not ignore.',
};

/** The harness's own checks, which follow a run's tiers. */
export function planFinalChecks(spec: Spec, hasChangedChecks = false): Check[] {
  const originalTests: Check = {
    id: ORIGINAL_TESTS_ID,
    tier: 'proof',
    description: `The commands also pass with the project's original tests, scripts and check configuration. You may add tests, and replace ${['placeholders', ...(spec.allowTestChanges ?? [])].join(', ')}. If the brief needs any other change to them, write why in ${TEST_CHANGES_FILE}, for a person to approve.`,
  };
  const proof: Check = {
    id: PROOF_ID,
    tier: 'proof',
    description: spec.requireProof
      ? 'One of these checks fails without your change. If none would, add a test that does.'
      : 'You finish a change, and a check runs the code that you changed. If none would, add a test: best, one that fails without the change.',
  };
  const guardsTests = spec.commands.length > 0 && !spec.allowTestChanges?.includes(EVERY_FILE);
  return [CLEAN_ROOM_CHECK, ...(guardsTests || hasChangedChecks ? [originalTests] : []), proof];
}
