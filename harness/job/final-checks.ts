import { CLEAN_ROOM_ID, ORIGINAL_TESTS_ID, PROOF_ID, type Check } from '../model/check.js';
import type { Spec } from '../spec/spec.js';
import { TEST_CHANGES_FILE } from '../model/workspace-layout.js';

/** The harness's own checks, which follow the tiers. `validate` has no starting tree to compare with. */
export function planFinalChecks(spec: Spec, validate?: { cleanRoom: boolean }): Check[] {
  const cleanRoom: Check = {
    id: CLEAN_ROOM_ID,
    tier: 'clean-room',
    description: 'All of the above also holds in a fresh checkout of the files that git does not ignore.',
  };
  if (validate) return validate.cleanRoom ? [cleanRoom] : [];
  const originalTests: Check = {
    id: ORIGINAL_TESTS_ID,
    tier: 'proof',
    description: `The commands also pass with the project's original tests, scripts and check configuration. You may add tests and replace placeholders. If the brief needs any other change to them, write why in ${TEST_CHANGES_FILE}, for a person to approve.`,
  };
  const proof: Check = {
    id: PROOF_ID,
    tier: 'proof',
    description: spec.requireProof
      ? 'One of these checks fails without your change. If none would, add a test that does.'
      : 'You finish a change. A test that fails without it is the best proof of that.',
  };
  return [cleanRoom, ...(spec.commands.length > 0 && !spec.allowTestChanges ? [originalTests] : []), proof];
}
