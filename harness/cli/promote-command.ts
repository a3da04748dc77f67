import { promote } from '../operations/promote.js';
import { openRun } from '../store/find-run.js';
import { count } from '../system/text.js';
import { usageError } from '../system/abort.js';
import type { Flags, promote as command } from './commands.js';

export async function promoteCommand(run: string, place: string, { force }: Flags<typeof command>): Promise<number> {
  if (!run || !place) throw usageError('"promote" needs a run and a destination.');
  const { destination, files, warning } = await promote(openRun(run), place, force);
  console.log(`Promoted ${count(files.length, 'file')} to ${destination}`);
  if (warning) console.error(warning);
  return 0;
}
