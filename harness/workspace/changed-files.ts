import path from 'node:path';
import picomatch from 'picomatch';
import { z } from 'zod';
import type { ChangedFile } from '../model/results.js';
import { bestEffort } from '../system/errors.js';
import { gitIn, type Git } from './git.js';
import { isDependencyFile, isTestFile } from './test-setup/file-kinds.js';

const isMigration = picomatch(
  ['**/{migration,migrations,migrate,alembic,drizzle}/**', '**/{*.sql,*.prisma,db/schema.rb}'],
  { dot: true, nocase: true },
);
const packagesSchema = z.record(z.string(), z.string()).optional();
const manifestSchema = z.object({
  dependencies: packagesSchema,
  devDependencies: packagesSchema,
  optionalDependencies: packagesSchema,
  peerDependencies: packagesSchema,
});
const KINDS: Record<string, ChangedFile['kind']> = { A: 'added', D: 'deleted' };

/** What differs between two commits of a run's history, for a reviewer. */
export async function changedFiles(gitDir: string, from: string, to: string): Promise<ChangedFile[]> {
  const git = gitIn(gitDir, gitDir);
  const diff = (format: string): Promise<string> => git(['diff-tree', '-r', '-z', '--no-renames', format, from, to]);
  const [statuses, sizes] = await Promise.all([diff('--name-status'), diff('--numstat')]);
  const lines = [...sizes.matchAll(/(\S+)\t(\S+)\t[^\0]+\0/g)];
  const files: ChangedFile[] = [];
  for (const [index, [, status = '', file = '']] of [...statuses.matchAll(/(\w)\0([^\0]+)\0/g)].entries()) {
    // Git counts no lines in a binary file.
    const [added = 0, removed = 0] = lines[index]!.slice(1).map((amount) => Number(amount) || 0);
    const packages = path.basename(file) === 'package.json' ? await changedPackages(git, from, to, file) : undefined;
    files.push({ path: file, kind: KINDS[status] ?? 'changed', added, removed, topic: topicOf(file), packages });
  }
  return files;
}

function topicOf(file: string): ChangedFile['topic'] {
  if (isDependencyFile(file)) return 'dependencies';
  return isMigration(file) && !isTestFile(file) ? 'migration' : undefined;
}

async function changedPackages(git: Git, from: string, to: string, file: string): Promise<string[]> {
  const packagesAt = async (commit: string): Promise<Map<string, string>> => {
    const text = await git(['cat-file', 'blob', `${commit}:${file}`]).catch(() => '');
    const groups = bestEffort(() => manifestSchema.parse(JSON.parse(text.trim()))) ?? {};
    return new Map(
      Object.values<Record<string, string> | undefined>(groups).flatMap((each) => Object.entries(each ?? {})),
    );
  };
  const [before, after] = await Promise.all([packagesAt(from), packagesAt(to)]);
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((name) => {
    const [old, now] = [before.get(name), after.get(name)];
    if (old === now) return [];
    if (now === undefined) return `removes ${name}`;
    return old === undefined ? `adds ${name} ${now}` : `moves ${name} from ${old} to ${now}`;
  });
}
