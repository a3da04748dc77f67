import { promote } from '../operations/promote.js';
import { openRun } from '../store/find-run.js';
import { count } from '../system/text.js';
import { readArguments, usageError } from './arguments.js';

export async function promoteCommand(args: string[]): Promise<number> {
  const { values, positionals } = readArguments(args, { force: { type: 'boolean' } }, 2);
  const [reference, place] = positionals;
  if (!reference || !place) throw usageError('"promote" needs a run and a destination.');
  const { destination, files, warning } = await promote(openRun(reference), place, values.force ?? false);
  console.log(`Promoted ${count(files.length, 'file')} to ${destination}`);
  if (warning) console.error(warning);
  return 0;
}
