import { requestOf } from './run-request.js';
import { showRun } from './show-run.js';

export function runCommand(args: string[]): Promise<number> {
  const { specPath, options } = requestOf(args);
  return showRun(specPath, options);
}
