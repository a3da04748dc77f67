import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Defect } from '../model/check.js';
import { HARNESS_PATHS } from '../model/workspace-layout.js';
import { isGlob, pathMatcher } from '../spec/parse/path-pattern.js';
import { walk } from '../system/disk.js';
import { bestEffort } from '../system/errors.js';
import { isInside } from '../system/scratch.js';

const MAX_READ_BYTES = 64 * 1024 * 1024;
const NEVER_ENTERED = new Set(['node_modules', '.git']);

/** The files with which the run began. */
export interface Seed {
  text(file: string): string | undefined;
  includes(text: string): boolean;
}

/** A workspace as the checks see it. The walk and each read happen once. */
export class Tree {
  /** In a developer's own folder, an ignored file is theirs, and no work of an agent's. */
  isDevelopers = false;
  #entries: string[] | undefined;
  readonly #texts = new Map<string, string | Defect>();

  /**
   * @param folder The workspace's real path.
   * @param shipped The files that a commit of it holds.
   * @param runsFolder Left out of the walk, for a workspace that contains it.
   * @param seed Absent under `validate`, which has none.
   * @param touched Those of `shipped` that may differ from the seed's.
   */
  constructor(
    readonly folder: string,
    readonly shipped: string[],
    readonly runsFolder: string,
    readonly seed?: Seed,
    readonly touched = shipped,
  ) {}

  /** Every file and folder on disk, ignored ones too, but not what is inside `node_modules`. */
  get entries(): string[] {
    return (this.#entries ??= walk(this.folder, (file, { name }) => {
      if (HARNESS_PATHS.includes(file) || path.join(this.folder, file) === this.runsFolder) return 'skip';
      return NEVER_ENTERED.has(name) ? 'list' : 'enter';
    }));
  }

  /** What is on disk under that very name, or else what it matches as a glob. */
  find(pattern: string): string[] {
    if (this.#isPresent(pattern)) return [pattern];
    return isGlob(pattern) ? this.entries.filter(pathMatcher([pattern])) : [];
  }

  /** What breaks a rule that forbids the pattern. */
  findForbidden(pattern: string): string[] {
    const found = this.find(pattern);
    if (!this.isDevelopers || found.length === 0) return found;
    const withFolders = new Set(this.shipped);
    for (const file of withFolders) withFolders.add(path.dirname(file));
    return found.filter((entry) => withFolders.has(entry));
  }

  /** Whether the path is really in the workspace: a broken link, or one that leads out, is not. */
  contains(file: string): boolean {
    const target = path.join(this.folder, file);
    return existsSync(target) && isInside(this.folder, realpathSync(target));
  }

  missing(file: string): Defect {
    if (this.#isPresent(file)) return { message: `${file} is a link to nothing inside the workspace.` };
    const otherCase = this.entries.find((entry) => entry.toLowerCase() === file.toLowerCase());
    return {
      message: `${file} does not exist.`,
      details: otherCase && `There is ${otherCase}, in another letter case.`,
    };
  }

  forgetTexts(): void {
    this.#texts.clear();
  }

  /** A file's text with LF line ends, or why there is none. */
  text(file: string): string | Defect {
    const text = this.#texts.get(file) ?? this.#read(file);
    this.#texts.set(file, text);
    return text;
  }

  #read(file: string): string | Defect {
    if (!this.contains(file)) return this.missing(file);
    const target = path.join(this.folder, file);
    const stats = statSync(target);
    if (!stats.isFile()) return { message: `${file} is not a file.` };
    if (stats.size > MAX_READ_BYTES) return { message: `${file} is larger than 64 MiB, the most that is read.` };
    try {
      return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(target)).replaceAll('\r\n', '\n');
    } catch (error) {
      return { message: `${file} cannot be read as UTF-8 text (${(error as NodeJS.ErrnoException).code}).` };
    }
  }

  #isPresent(file: string): boolean {
    return Boolean(bestEffort(() => lstatSync(path.join(this.folder, file))));
  }
}
