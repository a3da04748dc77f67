import type { AssertionResult } from '../../../model/results.js';
import { workersFor } from '../../workers.js';
import type { AppUnderTest } from '../app-under-test.js';
import { ONLY_LOOKS } from '../steps/step.js';
import { replay, type Recorded } from './replay.js';

/** Those that share no state go first, side by side after one reset, if there are enough of them. The others take turns. */
export async function replayFree(app: AppUnderTest, recorded: Recorded[]): Promise<AssertionResult[]> {
  const { spec } = app.context;
  // A session is lent to one at a time, and a hidden assertion must have the server's output to itself.
  const looking = spec.users
    ? []
    : recorded.filter(({ text, assertion }) => text.includes(ONLY_LOOKS) && !assertion.hidden);
  // With no reset, one may rely on what an earlier one has left.
  const isOrderFree = app.resetCommand !== undefined || looking.length === recorded.length;
  const workers = isOrderFree && spec.smoke?.independent ? workersFor(looking.length, spec.smoke) : 1;
  const together = workers > 1 && !(await app.reset()) ? looking : [];
  const inTurn = recorded.filter((each) => !together.includes(each));
  return [
    ...(together.length > 0 ? await replay(app, together, workers) : []),
    ...(inTurn.length > 0 ? await replay(app, inTurn) : []),
  ];
}
