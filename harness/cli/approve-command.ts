import { openRun } from '../store/find-run.js';
import { readArguments } from './arguments.js';
import { requestOf } from './run-request.js';
import { showRun } from './show-run.js';

export function approveCommand(args: string[]): Promise<number> {
  const [reference = 'latest'] = readArguments(args, {}, 1).positionals;
  const { directory } = openRun(reference);
  const { specPath, options } = requestOf(['--continue', directory]);
  return showRun(specPath, { ...options, approve: true });
}
