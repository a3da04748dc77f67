import type { ChildProcess } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { inheritedEnvironment, type Environment } from '../system/environment.js';
import { spawnDetached } from '../system/exec.js';
import { ProcessTree } from '../system/process-tree.js';
import type { LoopMessage, LoopProcess, ParentMessage } from './messages.js';

/**
 * The process that will work on a run. It is detached, so that Ctrl-C reaches only us; it cancels itself if we vanish,
 * and we end its children if it does. This module is light, so that the process can load while we do.
 */
export class LoopChild implements LoopProcess {
  readonly exited: Promise<string>;
  readonly #tree = new ProcessTree();
  readonly #process: ChildProcess;
  #closed: Promise<void> | undefined;

  /** Without `log`, only what Node itself prints as it crashes is lost. */
  constructor(env: Environment, log?: string) {
    const output = log ? openSync(log, 'a') : 'ignore';
    this.#process = spawnDetached([process.execPath, fileURLToPath(new URL('./main.js', import.meta.url))], {
      // simple-git's debug output has the whole environment, and would reach the log unredacted.
      env: this.#tree.tagged({ ...inheritedEnvironment(env), DEBUG: env.DEBUG && `${env.DEBUG},-simple-git*` }),
      stdio: ['ignore', output, output],
      ipc: true,
    });
    if (output !== 'ignore') closeSync(output);
    this.#tree.leader = this.#process.pid;
    this.exited = new Promise((resolve) => {
      this.#process.once('close', (code, signal) => resolve(signal ?? `exit code ${code}`));
      this.#process.once('error', ({ message }) => resolve(message));
    });
  }

  get tag(): string {
    return this.#tree.tag;
  }

  get isOpen(): boolean {
    return this.#process.connected && !this.#process.killed;
  }

  send(message: ParentMessage): void {
    this.#process.send(message, () => {});
  }

  listen(listener: (message: LoopMessage) => void): void {
    this.#process.removeAllListeners('message').on('message', listener);
  }

  cancel(): void {
    this.#process.kill('SIGTERM');
  }

  leave(): void {
    this.#closed = Promise.resolve();
    if (this.#process.connected) this.#process.disconnect();
    this.#process.unref();
  }

  close(): Promise<void> {
    if (this.isOpen) this.cancel();
    return (this.#closed ??= this.exited.then(() => this.#tree.end()));
  }
}
