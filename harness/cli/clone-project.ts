import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { devNull } from 'node:os';
import path from 'node:path';
import { RECIPE_FOLDER } from '../model/workspace-layout.js';
import { packageManagerOf } from '../spec/resources/package-managers.js';
import { infrastructure, usageError } from '../system/abort.js';
import { describeEnd, exitCodeOf, runProcess, shell } from '../system/process.js';
import { Redactor } from '../system/redactor.js';
import { OWN_IDENTITY, usersGit } from '../workspace/git.js';
import { cancelOnSignals } from './signals.js';

const INSTALL_TIMEOUT_MS = 10 * 60_000;

/** Starts a project from another repository's files, with a history of its own. */
export async function cloneProject(
  name: string,
  { repo, ref, skipInstall }: { repo: string; ref?: string; skipInstall?: boolean },
): Promise<void> {
  const [folder, { env }] = [path.resolve(name), process];
  if (existsSync(folder) && readdirSync(folder).length > 0)
    throw usageError(`${name} is not empty, and nothing is overwritten.`);
  const branch = ref ? [`--branch=${ref}`] : [];
  await usersGit(process.cwd(), env)(['clone', '--depth=1', ...branch, '--', repo, folder]);
  rmSync(path.join(folder, '.git'), { recursive: true });
  const git = usersGit(folder, env, OWN_IDENTITY);
  await git(['init', '--initial-branch=main']);
  await git(['add', '--all', '--force']);
  await git(['commit', '--no-gpg-sign', '--message=Start the project']);
  mkdirSync(path.join(folder, RECIPE_FOLDER), { recursive: true });
  if (skipInstall) return;
  const { install } = await packageManagerOf(folder, env);
  const limits = { timeoutMs: INSTALL_TIMEOUT_MS, signal: cancelOnSignals(), log: devNull };
  const result = await runProcess({ argv: shell(install), cwd: folder, env, redactor: new Redactor(), ...limits });
  if (exitCodeOf(result) !== 0)
    throw infrastructure(`\`${install}\` ${describeEnd(result)}.`, `Run it in ${name}.`, result.output);
}
