// The only module that imports execa. Its children get the given environment alone, and an exit code is no error.
import type { ChildProcess } from 'node:child_process';
import { execa, execaSync, type Options, type ResultPromise, type SyncOptions } from 'execa';

export type Argv = [string, ...string[]];

/** A helper program's result. `status` is undefined if it could not be started or was ended by a signal. */
export function execSync(
  [file, ...args]: Argv,
  options: Pick<SyncOptions, 'cwd' | 'env' | 'input' | 'timeout' | 'stdio'> = {},
): { status: number | undefined; stdout: string; stderr: string } {
  const settings = { reject: false, stripFinalNewline: false, maxBuffer: Infinity, extendEnv: !options.env } as const;
  const { exitCode, stdout = '', stderr = '' } = execaSync(file, args, { ...settings, ...options });
  return { status: exitCode, stdout: String(stdout), stderr: String(stderr) };
}

/** Starts a child in a process group of its own, so that Ctrl-C reaches only us. The caller ends it. */
export function spawnDetached(
  [file, ...args]: Argv,
  options: Pick<Options, 'cwd' | 'env' | 'ipc'> & { stdio: ('ignore' | 'pipe' | number)[] },
): ResultPromise & ChildProcess {
  const settings = { detached: true, reject: false, buffer: false, extendEnv: false, serialization: 'json' } as const;
  // Its types list only the descriptors up to 9, but it passes on any.
  return execa(file, args, {
    ...settings,
    ...options,
    stdio: options.stdio as unknown as Options['stdio'],
  }) as ResultPromise & ChildProcess;
}
