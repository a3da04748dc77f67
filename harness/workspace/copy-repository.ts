import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gitIn } from './git.js';

const SHARED = ['config', 'info', 'packed-refs', 'refs', 'reftable', 'shallow'];
const OF_THE_WORKTREE = /^(HEAD|index|sharedindex\..*)$/;

/** Makes `gitDir` a repository like the one at `folder`, with no hooks. It only reads that one's objects. */
export async function copyRepository(folder: string, gitDir: string): Promise<void> {
  const found = await gitIn(folder)(['rev-parse', '--git-dir', '--git-common-dir', '--show-prefix']).catch(() => '');
  const [own, common, prefix] = found.split('\n');
  // Git passes over a `.git` that is no repository.
  if (!own || !common || prefix) return;
  const [ownDir, commonDir] = [path.resolve(folder, own), path.resolve(folder, common)];
  const parts = [
    ...SHARED.map((name) => path.join(commonDir, name)),
    ...readdirSync(ownDir).flatMap((name) => (OF_THE_WORKTREE.test(name) ? path.join(ownDir, name) : [])),
  ];
  mkdirSync(path.join(gitDir, 'objects', 'info'), { recursive: true });
  for (const part of parts.filter(existsSync))
    cpSync(part, path.join(gitDir, path.basename(part)), { recursive: true, dereference: true });
  writeFileSync(path.join(gitDir, 'objects', 'info', 'alternates'), `${path.join(commonDir, 'objects')}\n`);
  // The last value of a key holds. The original's may name the user's own folder.
  writeFileSync(path.join(gitDir, 'config'), '\n[core]\n\tbare = false\n\tworktree = ..\n', { flag: 'a' });
}
