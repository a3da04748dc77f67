import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { pathMatcher } from '../../spec/parse/path-pattern.js';
import { INSTALL, type Command } from '../../spec/schemas/commands.js';
import { environmentKey, digestOf } from '../../system/cache.js';
import type { Disk } from '../../system/disk.js';
import type { Environment } from '../../system/environment.js';
import type { Tree } from '../tree.js';
import { isInstalled, workspaceDisk } from '../workspace-disk.js';
import type { CommandCache, Pass } from './command-cache.js';
import { footprintOf, isLockfile, stateOf } from './footprint.js';
import { onlyFetches } from './plain-install.js';

/** Decides, within one validation, which commands need not run again. Only a pass is ever remembered. */
export class CommandSkipper {
  /** Shared by the commands until one of them has run. */
  #disk: Disk | undefined;
  readonly #tokens = new Map<string, string>();

  constructor(
    private readonly cache: CommandCache | undefined,
    private readonly commands: Command[],
    private readonly tree: Tree,
    private readonly env: Environment,
    /** Whether a clean room will run every command again before anything passes. */
    private readonly isConfirmedLater: boolean,
  ) {}

  /** Returns undefined if the command is skipped. */
  async unlessCurrent<Result>(
    command: Command,
    execute: (whyNotSkipped?: string) => Promise<Result>,
    hasPassed: (result: Result) => boolean,
  ): Promise<Result | undefined> {
    const { cache } = this;
    const run = (reason?: string): Promise<Result> => execute(reason).finally(() => (this.#disk = undefined));
    if (!cache) return run();
    if (command.inputs.length === 0 && command.name !== INSTALL) return run('it has no "inputs"');

    const before = this.#look();
    const inputs = this.#inputsOf(command, before);
    const last = cache.get(command.name);
    if (last && last.inputs === inputs && last.outputs === this.#outputsOf(command, last.written, before)) {
      this.#tokens.set(command.name, last.token);
      return undefined;
    }
    cache.delete(command.name);
    const result = await run(this.#whyNotSkipped(command, last, inputs));
    const pass = inputs && hasPassed(result) && this.#passOf(command, inputs, before, last);
    if (pass) cache.set(command.name, pass);
    if (pass) this.#tokens.set(command.name, pass.token);
    return result;
  }

  #whyNotSkipped(command: Command, last: Pass | undefined, inputs: string | undefined): string {
    if (!inputs) return 'what it depends on is not known';
    if (last) return last.inputs === inputs ? 'what it wrote has changed' : 'its inputs have changed';
    const mayBuild = command.inputs.length === 0 && !onlyFetches(command.command);
    return mayBuild ? 'it may do more than fetch packages' : 'it has not passed here yet';
  }

  #passOf(command: Command, inputs: string, before: Disk, last: Pass | undefined): Pass | undefined {
    const after = this.#look();
    const hasChanged = (file: string): boolean => before.get(file)?.stamp !== after.get(file)?.stamp;
    // If an input changed meanwhile, it is unknown which version passed.
    const read = [before, after].map((disk) => footprintOf(command, this.tree.folder, disk)?.inputs);
    if (read.some((files) => !files || files.some(hasChanged))) return undefined;
    const isDeclared = pathMatcher(this.commands.flatMap(({ outputs }) => outputs));
    const changed = [...before.keys(), ...after.keys()].filter((file) => hasChanged(file) && !isInstalled(file));
    // An incremental tool does not write again what it wrote last time.
    const kept = last?.written.filter((file) => after.has(file)) ?? [];
    const written = [...new Set([...kept, ...changed])].filter((file) => !isDeclared(file));
    // An install that we do not know may also build or test. A build shows in what it writes, but a test does not.
    const isUnknownInstall = command.inputs.length === 0 && !onlyFetches(command.command);
    const builds = command.outputs.length > 0 || written.some((file) => !isLockfile(path.basename(file)));
    if (isUnknownInstall && (builds || !this.isConfirmedLater)) return undefined;
    const outputs = this.#outputsOf(command, written, after);
    return { formatVersion: 1, token: randomUUID(), inputs, outputs, written };
  }

  #inputsOf(command: Command, disk: Disk): string | undefined {
    const footprint = footprintOf(command, this.tree.folder, disk);
    if (!footprint) return undefined;
    // The installed packages represent `install`. Any other command that is needed may have effects that are not files.
    const needed = (command.needs ?? []).filter((name) => name !== INSTALL).map((name) => this.#tokens.get(name));
    if (needed.includes(undefined)) return undefined;
    const files = stateOf(footprint.inputs, this.tree.folder, disk);
    return digestOf([command.command, command.timeoutMs, environmentKey(this.env), needed, files]);
  }

  #outputsOf(command: Command, written: string[], disk: Disk): string {
    const declared = footprintOf(command, this.tree.folder, disk)?.outputs ?? [];
    return stateOf([...declared, ...written], this.tree.folder, disk);
  }

  #look(): Disk {
    return (this.#disk ??= workspaceDisk(this.tree));
  }
}
