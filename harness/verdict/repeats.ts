import { failed, holds, type Outcome } from '../model/check.js';

export function isUnsteady(repeats: Outcome[]): boolean {
  return repeats.some(holds) && repeats.some(failed);
}

/**
 * Decides about a check that both failed and passed, from its repeats on fresh checkouts of both trees. It is let
 * through if it fails no more, or was as unsteady before. One that always failed before has not been shown to be fixed.
 */
export function afterRepeats(flaky: Outcome, onNewTree: Outcome[], onStartingTree: Outcome[]): Outcome {
  const again = onNewTree.find(failed);
  if (!again && !onNewTree.some(holds)) return flaky;
  const letThrough = (reason: string): Outcome => ({
    ...flaky,
    status: 'advisory',
    isFlaky: true,
    message: `Flaky: ${reason}, so it is not held against the change.`,
  });
  if (!again) return letThrough(`it failed, and then passed ${onNewTree.length} times in a row`);
  if (isUnsteady(onNewTree) && isUnsteady(onStartingTree))
    return letThrough('it fails now and then, as it does on the starting tree');
  const cause = failed(onNewTree[0]!)
    ? 'It passes only on a second try. It may need a file that a later command, or its own first try, writes.'
    : 'It fails now and then, and must pass every time.';
  return { ...again, message: `${again.message}\n${cause}` };
}
