import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import path from 'node:path';
import { pathMatcher } from '../../spec/parse/path-pattern.js';
import { PLACEHOLDER, shippedFiles, type Listing } from '../../workspace/shipped-files.js';
import type { ListedSpec } from '../../spec/spec.js';
import type { Redactor } from '../../system/redactor.js';
import { gainedKnownSecret } from '../../tiers/static/secret-scan.js';
import { findLeaks } from '../../tiers/static/secrets.js';
import { Tree } from '../../tiers/tree.js';
import { copyFiles } from '../../workspace/carry.js';
import { History } from '../../workspace/history.js';
import { SeedContents } from '../../workspace/seed-contents.js';
import type { Recorder } from '../recorder.js';
import { carriedFilesIn, carriedSecretsIn } from './carry-files.js';

const MAX_NOTE_BYTES = 4000;
const SUBMODULE_LIST = '.gitmodules';

/** A name that is not UTF-8 reaches us with replacement characters, by which the file cannot be opened. */
function isUndecodable(folder: string, file: string): boolean {
  return file.includes('\uFFFD') && !existsSync(path.join(folder, file));
}

/** A folder under check. `validate` uses the user's own folder as it is. */
export class Workspace {
  readonly history: History;
  /** Where the `carryFiles` are kept. */
  carriedFrom: string;
  /** Their files are in every commit as the seed has them, and are not the agent's to change. */
  submodules: string[] = [];
  protected seed: SeedContents | undefined;

  constructor(
    readonly folder: string,
    protected readonly spec: ListedSpec,
    protected readonly recorder: Recorder,
  ) {
    this.history = new History(recorder.path('history.git'), folder);
    this.carriedFrom = folder;
  }

  async shippedFiles(): Promise<Listing> {
    return { files: await shippedFiles(this.folder) };
  }

  treeOf(folder: string, shipped: string[], touched?: Set<string>): Tree {
    const isExcluded = pathMatcher(this.spec.seed?.excludeFromArtifact ?? []);
    const kept = shipped.filter((file) => !isExcluded(file) && !isUndecodable(folder, file));
    const differing = touched && kept.filter((file) => touched.has(file));
    return new Tree(folder, kept, path.dirname(this.recorder.directory), this.seed, differing);
  }

  /** From here on, the secrets found in these files are masked. Files that hold one are not `committable`. */
  scan({ files, touched }: Listing): { tree: Tree; committable: string[] } {
    const tree = this.treeOf(this.folder, files, touched);
    const leaks = findLeaks(this.spec, tree);
    this.recorder.redactor.add([...leaks.values, ...carriedSecretsIn(this.carriedFrom, this.spec)]);
    return { tree, committable: tree.shipped.filter((file) => !leaks.files.has(file)) };
  }

  /** Puts into `folder` those of the carried files that it lacks. */
  copyCarriedInto(folder: string): void {
    copyFiles(carriedFilesIn(this.carriedFrom, this.spec), this.carriedFrom, folder);
  }

  /** The user's own folder is never moved. */
  whileAside<Result>(work: () => Promise<Result>): Promise<Result> {
    return work();
  }
}

/** The agent's workspace in a run directory. Its history and carried files are out of the agent's reach. */
export class RunWorkspace extends Workspace {
  /** `usersSecrets` returns the user's own secrets, which no commit may gain, whatever the spec scans for. */
  constructor(
    spec: ListedSpec,
    recorder: Recorder,
    private readonly usersSecrets: () => Redactor,
  ) {
    super(recorder.path('workspace'), spec, recorder);
    this.carriedFrom = recorder.path('carried');
    this.seed = new SeedContents(recorder.path('history.git'));
    if (!recorder.isEmpty) this.submodules = recorder.state.seeded?.submodules ?? [];
  }

  override shippedFiles(): Promise<Listing> {
    return this.history.shippedFiles();
  }

  override treeOf(folder: string, shipped: string[], touched?: Set<string>): Tree {
    const carries = this.spec.carryFiles.length > 0;
    const isCarried = (file: string): boolean => carries && existsSync(path.join(this.carriedFrom, file));
    const own = shipped.filter((file) => !this.#submoduleOf(file) && !isCarried(file));
    return super.treeOf(folder, own, touched);
  }

  /** `keyed` are the files written since the seed, by its preflight too, that hold one of the user's secrets. */
  override scan(shipped: Listing): { tree: Tree; committable: string[]; keyed: string[] } {
    const { tree, committable } = super.scan(shipped);
    const keys = this.usersSecrets();
    keys.add(carriedSecretsIn(this.carriedFrom, this.spec));
    const { seeded } = this.recorder.state;
    // A run that was copied has new times on all of its files.
    const since = Math.min(this.history.begunAt(), seeded ? Date.parse(seeded.at) : Infinity);
    const keyed = (keys.size > 0 ? tree.touched : []).filter(
      (file) => lstatSync(path.join(tree.folder, file)).ctimeMs >= since && gainedKnownSecret(tree, file, keys),
    );
    return { tree, committable: committable.filter((file) => !keyed.includes(file)), keyed };
  }

  /** Why each change that no commit can hold is left out, with the remedy. What the seed's set-up wrote is no work. */
  uncommittable(shipped: Listing): string[] {
    const seededAt = Date.parse(this.recorder.state.seeded!.at);
    const isLater = (file: string): boolean =>
      (lstatSync(path.join(this.folder, file), { throwIfNoEntry: false })?.ctimeMs ?? Infinity) > seededAt;
    const keyed = this.scan(shipped).keyed.filter(isLater);
    const touched = [...(shipped.touched ?? [])].filter((file) => !file.endsWith(PLACEHOLDER));
    const fixed = touched.filter((file) => this.#whyFixed(file) && isLater(file));
    return [
      ...keyed.map(
        (file) =>
          `${file} holds the value of a secret variable. Read it from the environment, or have git ignore the file.`,
      ),
      ...fixed.map((file) => this.#whyFixed(file)!),
    ];
  }

  /** The id of a git tree of the workspace as it now is. */
  snapshot(): Promise<string> {
    return this.history.snapshot((shipped) => {
      const { committable, keyed } = this.scan(shipped);
      // Left out, a file of the seed would be delivered as deleted.
      const isAsSeeded = (file: string): boolean => keyed.includes(file) || Boolean(this.#whyFixed(file));
      return { files: committable.filter((file) => !this.#whyFixed(file)), isAsSeeded };
    });
  }

  /** With the workspace out of the way, no link or absolute path in a commit can reach its ignored files. */
  override whileAside<Result>(work: () => Promise<Result>): Promise<Result> {
    renameSync(this.folder, `${this.folder}-aside`);
    return work().finally(() => this.#putBack());
  }

  /** Undoes whatever a process that died was in the middle of. */
  async recover(): Promise<void> {
    this.#putBack();
    const { head } = this.recorder.state;
    if (!head) return;
    const isGone = !existsSync(this.folder);
    mkdirSync(this.folder, { recursive: true });
    await this.history.recover(head);
    if (isGone) await this.history.export(head, this.folder);
  }

  /** What the agent wrote to us in a file. An empty file counts as none. */
  readNote(name: string): string | undefined {
    const file = path.join(this.folder, name);
    if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
    return this.recorder.redactor.excerpt(readFileSync(file, 'utf8'), MAX_NOTE_BYTES).trim() || undefined;
  }

  /** Why every commit has this file as the seed does, if so. */
  #whyFixed(file: string): string | undefined {
    const submodule = this.#submoduleOf(file);
    if (submodule) return `${file} is in the submodule ${submodule}. Undo the change, and make it outside.`;
    if (file === SUBMODULE_LIST && this.submodules.length > 0) return `${file} lists the submodules. Undo the change.`;
    return isUndecodable(this.folder, file) ? `The name of ${file} is not UTF-8. Rename the file.` : undefined;
  }

  #submoduleOf(file: string): string | undefined {
    return this.submodules.find((folder) => file === folder || file.startsWith(`${folder}/`));
  }

  #putBack(): void {
    if (!existsSync(`${this.folder}-aside`)) return;
    // An editor that saves meanwhile makes the folder again, and that save must not be lost.
    if (existsSync(this.folder)) renameSync(this.folder, this.recorder.path(`saved-meanwhile-${Date.now()}`));
    renameSync(`${this.folder}-aside`, this.folder);
  }
}
