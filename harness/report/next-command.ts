import { shellWord, slug } from '../system/text.js';
import { deliveredBranch, type RunState } from '../store/state.js';

const line = (...words: string[]): string => words.map(shellWord).join(' ');

export function continueCommand(args: string[], directory: string): string {
  return line('npx', 'harness', 'run', ...args, '--continue', directory);
}

/** The next command to run. It works from any folder of the project. */
export function nextCommand(state: RunState): string {
  const { plan, finished } = state;
  const branch = deliveredBranch(state);
  if (plan.branch) return line('npx', 'harness', 'report', plan.runDirectory);
  if (finished?.ending.kind === 'awaiting-approval') return line('npx', 'harness', 'approve', plan.runDirectory);
  if (finished?.ending.kind !== 'passed') return continueCommand(plan.args, plan.runDirectory);
  return branch
    ? line('git', 'merge', branch)
    : line('npx', 'harness', 'promote', plan.runDirectory, `./${slug(plan.spec)}`);
}
