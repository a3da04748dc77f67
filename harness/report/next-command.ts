import { shellWord, slug } from '../system/text.js';
import type { RunState } from './state.js';

/** The command that takes the run further from where it stands. It works from any folder of the project. */
export function nextCommand({ plan, finished, deliveries }: RunState): string {
  const line = (...words: string[]): string => words.map(shellWord).join(' ');
  const branch = deliveries.findLast(({ to }) => to)?.to?.branch;
  if (finished?.ending.kind === 'awaiting-approval') return line('npx', 'harness', 'approve', plan.runDirectory);
  if (finished?.ending.kind !== 'passed')
    return line('npx', 'harness', 'run', ...plan.args, '--continue', plan.runDirectory);
  return branch
    ? line('git', 'merge', branch)
    : line('npx', 'harness', 'promote', plan.runDirectory, `./${slug(plan.spec)}`);
}
