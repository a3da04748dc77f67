import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import type { Job } from '../../job/job.js';
import { recordingFile } from '../../spec/resources/recordings.js';
import { cacheEntry, digestOf, type CacheEntry } from '../../system/cache.js';
import { fileDigest } from '../../system/disk.js';
import type { Environment } from '../../system/environment.js';
import { bestEffort } from '../../system/errors.js';
import { isInside } from '../../system/scratch.js';
import { isInstalled, workspaceDisk } from '../../tiers/workspace-disk.js';
import { shippedFiles } from '../../workspace/shipped-files.js';

const passSchema = z.object({ root: z.string(), runs: z.string(), inputs: z.array(z.string()), state: z.string() });
type Pass = z.output<typeof passSchema>;

/** The state in which a workspace last passed a spec: every file of its repository, ignored ones too, and the spec's own. */
export class LastPass {
  readonly #entry: CacheEntry<Pass>;

  constructor(
    specFile: string,
    private readonly workspace: string,
    env: Environment,
  ) {
    this.#entry = cacheEntry(env, 'hooks', [specFile, workspace], passSchema);
  }

  stillHolds(): boolean {
    const pass = this.#entry.read();
    return pass !== undefined && pass.state === stateOf(pass);
  }

  /** Call it before the checks. What it gives notes their pass, unless a source file has changed meanwhile. */
  async begin({ spec }: Job): Promise<() => Promise<void>> {
    const { workspace } = this;
    const recordings = (spec.contract?.assertions ?? []).map((assertion) => recordingFile(spec, assertion));
    const inputs = [...spec.inputs, ...Object.keys(spec.seal), ...recordings];
    // The checks may read a package beside the workspace.
    const root = repositoryOf(workspace) ?? (isInside(spec.root, workspace) ? spec.root : workspace);
    const sources = async (): Promise<string> => {
      const settings = readdirSync(workspace).flatMap((name) =>
        name.startsWith('.env') ? [path.join(workspace, name)] : [],
      );
      const shipped = (await shippedFiles(root)).map((file) => path.join(root, file));
      const files = [...inputs, ...settings, ...shipped.filter((file) => !isInside(spec.runs, file))];
      return digestOf(files.map((file) => [file, fileDigest(file)]));
    };
    const before = await sources();
    return async () => {
      const watched = { root, runs: spec.runs, inputs };
      const state = stateOf(watched);
      if (state && (await sources()) === before) this.#entry.write({ ...watched, state });
    };
  }
}

/** Gives nothing if a link leads to source that is not watched. */
function stateOf({ root, runs, inputs }: Omit<Pass, 'state'>): string | undefined {
  const disk = [...workspaceDisk({ folder: root, runsFolder: runs })];
  const leaves = (link: string): boolean =>
    !isInside(root, bestEffort(() => realpathSync(path.join(root, link))) ?? root);
  if (disk.some(([file, { kind }]) => kind === 'link' && !isInstalled(file) && leaves(file))) return undefined;
  const files = disk.flatMap(([file, { kind, stamp }]) => (kind === 'folder' ? [] : [file, stamp]));
  return digestOf([files, inputs.map(fileDigest)]);
}

/** A home folder that is a repository of dot files is too large to watch. */
function repositoryOf(folder: string): string | undefined {
  if (folder === homedir() || folder === path.dirname(folder)) return undefined;
  return existsSync(path.join(folder, '.git')) ? folder : repositoryOf(path.dirname(folder));
}
