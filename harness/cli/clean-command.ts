import path from 'node:path';
import { idleCopies, removeCopy } from '../loop/copy/copy.js';
import { leftovers, oldRuns, removeRun, type Leftover } from '../operations/clean.js';
import { BUILT_IN } from '../plugins/index.js';
import { endResidents } from '../runner/resident/client.js';
import { EXIT_CODES } from '../store/events.js';
import { messageOf } from '../system/abort.js';
import { count, plain } from '../system/text.js';
import type { Flags, clean } from './commands.js';
import { userAgrees } from './confirm.js';

export async function cleanCommand({ keep, olderThan, yes, dryRun }: Flags<typeof clean>): Promise<number> {
  const old = oldRuns(keep, olderThan);
  const list = old.map(({ directory, state }) => `  ${path.relative('.', directory)}  (${state})`);
  const headline = old.length > 0 ? `${count(old.length, 'old run')} would be removed:` : 'No run is old.';
  console.log(plain([`Keeping the newest ${keep} of each spec. ${headline}`, ...list].join('\n')));
  for (const leftover of leftovers(process.env)) console.log(plain(await clear(leftover, dryRun)));
  const residents = await endResidents(process.env, dryRun);
  if (residents > 0)
    console.log(`${dryRun ? 'Would end' : 'Ended'} the background process of ${count(residents, 'workspace')}.`);
  const copies = idleCopies(process.env);
  if (!dryRun) for (const copy of copies) await removeCopy(copy);
  if (copies.length > 0)
    console.log(`${dryRun ? 'Would remove' : 'Removed'} ${count(copies.length, 'cached workspace')}.`);
  if (dryRun) return 0;

  if (old.length > 0 && (yes ?? (process.stdin.isTTY && (await userAgrees('Remove them?'))))) {
    for (const { directory } of old) await removeRun(directory);
    console.log(`Removed ${count(old.length, 'run')}.`);
  } else if (old.length > 0) console.log('Nothing was removed. To remove them, add --yes.');

  const cleaned = await Promise.all(BUILT_IN.flatMap((plugin) => plugin.clean?.(process.env) ?? []));
  for (const { message } of cleaned) console.log(message);
  return cleaned.every(({ isComplete }) => isComplete) ? 0 : EXIT_CODES.infrastructure;
}

async function clear(leftover: Leftover, isDryRun: boolean): Promise<string> {
  const what = `${path.relative('.', leftover.folder)}, which a killed command left,`;
  if (isDryRun) return `${what} would be removed.`;
  return leftover.clear().then(
    () => `${what} was removed.`,
    (error: unknown) => `${what} was kept: ${messageOf(error)}`,
  );
}
