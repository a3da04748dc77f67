import { constants, cpSync, existsSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import path from 'node:path';
import type { Defect, Source } from '../model/check.js';
import { badSpec } from '../spec/parse/problems.js';
import type { SetupCommand } from '../spec/schemas/commands.js';
import type { Seed } from '../spec/schemas/seed.js';
import { describeEnd, exitCodeOf, runProcess, shell } from '../system/process.js';
import { remove } from '../system/scratch.js';
import { fetchTree, withoutCredentials, type ProcessHost, type Seeded } from './fetch-tree.js';
import { fill, unfilled } from './fill.js';
import { copyProject } from './project.js';
import { shippedFiles } from './shipped-files.js';

/** Fills a new workspace with the seed's files and nothing else: no history, no other branch, no ignored file. */
export async function seedWorkspace(
  { from }: Seed,
  source: Source,
  workspace: string,
  host: ProcessHost,
): Promise<Seeded> {
  await remove(workspace);
  await mkdir(workspace, { recursive: true });
  if (from.kind === 'folder') {
    const files = await copyFolder(from.path, workspace);
    return { repo: from.path, ref: null, commit: null, ...unfilled({ files, submodules: [] }) };
  }
  if (from.kind === 'project') return copyProject(from.path, source, workspace, host.env, from.commit);
  const repo = withoutCredentials(from.repo);
  const fetched = await fetchTree(from.repo, from.ref, workspace, host);
  if (fetched) {
    const isLocal = path.isAbsolute(repo) && existsSync(path.join(repo, '.git'));
    const filled = isLocal ? await fill(repo, workspace, fetched, host.env) : unfilled(fetched);
    return { repo, ref: from.ref, commit: fetched.commit, ...filled };
  }
  const message = `${repo} has no branch, tag or commit "${from.ref}".`;
  throw badSpec([{ ...source, message, remedy: 'Correct "seed.ref"; `git ls-remote` lists the names.' }]);
}

export async function copyFolder(folder: string, workspace: string): Promise<string[]> {
  const source = await realpath(folder);
  const files = await shippedFiles(source);
  for (const file of files) {
    cpSync(path.join(source, file), path.join(workspace, file), {
      verbatimSymlinks: true,
      mode: constants.COPYFILE_FICLONE,
    });
  }
  return files;
}

/** Runs the commands in order, up to the first that fails. */
export async function runPreflight(
  commands: SetupCommand[],
  folder: string,
  host: ProcessHost,
  kind = 'preflight',
): Promise<Defect | undefined> {
  for (const { name, command, timeoutMs } of commands) {
    const result = await runProcess({ ...host, argv: shell(command), cwd: folder, timeoutMs });
    if (exitCodeOf(result) === 0) continue;
    return {
      message: `The ${kind} command ${name ? `${name} (\`${command}\`)` : `\`${command}\``} ${describeEnd(result)}.`,
      details: result.output,
      attachments: [{ name: 'full output', path: host.log }],
    };
  }
  return undefined;
}
