import { readdirSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../system/environment.js';
import { OWN_IDENTITY, usersGit } from '../../workspace/git.js';
import { render, writeNew } from '../init/template.js';

const SEED = 'seeds/app/';

/** But for the brief, a README and hidden files. */
export function isEmptyFolder(root: string): boolean {
  return readdirSync(root).every((name) => /^\.|\.(md|markdown|txt)$|^licen[cs]e/i.test(name));
}

/** Makes the folder a git project with the web starter's app in it. */
export async function startProject(root: string, env: Environment): Promise<void> {
  const template = render('web', { name: 'app', pin: '' }, '');
  const seed = [...template].filter(([file]) => file.startsWith(SEED));
  const files = new Map(seed.map(([file, text]) => [path.relative(SEED, file), text])).set('public/app.js', '');
  if (readdirSync(root).includes('.gitignore')) files.delete('.gitignore');
  writeNew(root, files);
  const git = usersGit(root, env);
  await git(['init', '--quiet', '--initial-branch=main']);
  const names = ['--', ...files.keys()];
  await git(['add', ...names]);
  const commit = ['commit', '--quiet', '--message=Start from the web starter', ...names];
  await git(commit).catch(() => usersGit(root, env, OWN_IDENTITY)(commit));
}
