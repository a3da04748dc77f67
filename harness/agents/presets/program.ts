import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { infrastructure, type Abort } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';

/** A relative path means the project's file, if there is one. */
export function inProject(command: string, root: string): string {
  const file = path.resolve(root, command);
  return command.includes('/') && existsSync(file) ? file : command;
}

/** The first of these programs that is installed. */
export async function findProgram(names: string[], env: Environment): Promise<string | undefined> {
  // With an empty path, `which` would search this process's own.
  const options = { path: env.PATH || '/usr/bin:/bin', nothrow: true } as const;
  for (const name of names) {
    const file = await which(name, options);
    if (file) return path.resolve(file);
  }
  return undefined;
}

/** A script that was never made executable looks, to a search for programs, like one that is missing. */
export function notExecutable(program: string): Abort | undefined {
  if (!path.isAbsolute(program) || !existsSync(program) || statSync(program).mode & 0o111) return undefined;
  return infrastructure(`The agent's command ${program} is not executable.`, 'Run `chmod +x` on it.');
}
