import { constants, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { remove } from '../system/scratch.js';
import { alternatesFile } from './checkout.js';
import { gitIn } from './git.js';
import { restoreTags } from './project-tags.js';
import { NEVER_SHIPPED } from './shipped-files.js';

/**
 * Gives a folder a `.git` at the commit `head` of a history, in place of whatever it had. Objects that are `borrowed`
 * take no room, but only a `copied` set works for a program that cannot see the history.
 */
export async function makeThrowawayGit(
  folder: string,
  history: string,
  head: string,
  objects: 'copied' | 'borrowed',
): Promise<void> {
  const gitDir = path.join(folder, '.git');
  const git = gitIn(folder);
  await remove(gitDir);
  await git(['init', '--quiet', '--template=', '--initial-branch=main', '.']);
  mkdirSync(path.join(gitDir, 'info'));
  writeFileSync(path.join(gitDir, 'info', 'exclude'), `${NEVER_SHIPPED.join('\n')}\n`);
  // The history has a Git LFS file's content, which that filter would report as a change.
  writeFileSync(path.join(gitDir, 'info', 'attributes'), '* -filter\n');
  const [from, to] = [path.join(history, 'objects'), path.join(gitDir, 'objects')];
  // Never by hard link, through which the agent could alter the history.
  if (objects === 'copied') cpSync(from, to, { recursive: true, mode: constants.COPYFILE_FICLONE });
  else writeFileSync(alternatesFile(gitDir), `${path.relative(to, from)}\n`);
  await Promise.all([
    git(['update-ref', 'HEAD', head]),
    git(['read-tree', head]),
    restoreTags(gitIn(history, history), git),
  ]);
}
