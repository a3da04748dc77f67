import type { Source } from '../model/check.js';
import { badSpec } from '../spec/parse/problems.js';
import { messageOf } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { exportTree } from './checkout.js';
import type { Seeded } from './fetch-tree.js';
import { fill } from './fill.js';
import { objectsOf, splitPaths, usersGit, type Git } from './git.js';

/** The project's folder within its repository: empty, or ending in a slash. */
export async function prefixOf(git: Git): Promise<string> {
  return (await git(['rev-parse', '--show-prefix'])).replace(/\n$/, '');
}

/** Writes the project's files as a commit has them, byte for byte. Its repository is only read. */
export async function copyProject(
  root: string,
  source: Source,
  workspace: string,
  env: Environment,
  revision = 'HEAD',
): Promise<Seeded> {
  const git = usersGit(root, env);
  const ask = async (...args: string[]): Promise<string> => (await git(args)).trim();
  const refuse = (message: string, remedy: string): never => {
    throw badSpec([{ ...source, message, remedy }]);
  };
  const prefix = await prefixOf(git).catch((error: unknown) =>
    refuse(
      `A spec with no "seed" starts from the project's last commit, and git finds no repository at ${root}.`,
      `Run \`git init\` and commit the project, or give the spec a "seed".\n${messageOf(error).split('\n').slice(3).join('\n')}`.trim(),
    ),
  );
  const uncommitted = (): never => refuse(`No commit holds the project at ${root} yet.`, 'Commit it.');
  const commit = await ask('rev-parse', '--verify', `${revision}^{commit}`).catch(uncommitted);
  const tree = await ask('rev-parse', '--verify', `${commit}:${prefix}`).catch(uncommitted);
  const objects = await objectsOf(git, root);
  const [exported, status] = await Promise.all([
    exportTree(objects, tree, workspace).catch(async (error: unknown) => {
      if (!(await ask('config', '--get-regexp', '^remote\\..*\\.promisor$').catch(() => ''))) throw error;
      return refuse(
        `${root} is a partial clone that lacks some files of HEAD, and a run downloads none.`,
        'Run `git sparse-checkout disable` there, which fetches them. You can narrow the checkout again afterwards.',
      );
    }),
    git(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal', '--', '.']),
  ]);
  return {
    repo: root,
    ref: await ask('rev-parse', '--abbrev-ref', 'HEAD'),
    commit,
    ...(await fill(root, workspace, exported, env)),
    checkout: exported.checkout,
    uncommitted: splitPaths(status).map((entry) => entry.slice('XY '.length + prefix.length)),
  };
}
