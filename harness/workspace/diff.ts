import type { DiffLine } from '../spec/changes.js';
import { gitIn } from './git.js';

const WHOLE_FILE = '--unified=10000000';

/** A file's lines at `to`, each marked if `from` lacks it. A change of line ends alone gives no lines. */
export async function linesOf(gitDir: string, from: string, to: string, file: string): Promise<DiffLine[]> {
  const options = ['-r', '--patch', '--text', '--no-renames', '--ignore-cr-at-eol', WHOLE_FILE];
  const patch = await gitIn(gitDir, gitDir)(['diff-tree', ...options, from, to, '--', `:(literal)${file}`]);
  const lines = patch.split(/\r?\n/);
  const start = lines.findIndex((line) => line.startsWith('@@'));
  return (start < 0 ? [] : lines.slice(start))
    .filter((line) => /^[ +]/.test(line))
    .map((line) => ({ text: line.slice(1).replace(/^\uFEFF/, ''), isAdded: line.startsWith('+') }));
}

const LOCKFILES = ['package-lock.json', 'yarn.lock', 'pnpm-lock.yaml', 'bun.lock'].map((name) => `**/${name}`);

/** What a commit changed, or what differs between two, for a person to read. Lockfiles would bury the rest, so they come last. */
export async function patchOf(gitDir: string, ...commits: string[]): Promise<string> {
  const git = gitIn(gitDir, gitDir, ['core.quotePath=false', 'core.bigFileThreshold=1m']);
  const show = ['diff-tree', '-r', '--patch', '--no-prefix', '--no-commit-id', ...commits, '--'];
  const patch = (magic: string): Promise<string> => git([...show, ...LOCKFILES.map((glob) => `:(${magic})${glob}`)]);
  return (await Promise.all([patch('glob,exclude'), patch('glob')])).join('');
}
