import path from 'node:path';
import { z } from 'zod';
import type { Job } from '../../job/job.js';
import { recordingFile } from '../../spec/resources/recordings.js';
import { cacheEntry, digestOf, type CacheEntry } from '../../system/cache.js';
import { fileDigest } from '../../system/disk.js';
import type { Environment } from '../../system/environment.js';
import { workspaceDisk } from '../../tiers/workspace-disk.js';
import { shippedFiles } from '../../workspace/shipped-files.js';

const passSchema = z.object({ runs: z.string(), inputs: z.array(z.string()), state: z.string() });
type Pass = z.output<typeof passSchema>;

/** The state in which a workspace last passed a spec: every file, ignored ones too, and the spec's own. */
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
    return pass !== undefined && pass.state === this.#state(pass);
  }

  /** Call it before the checks. What it gives notes their pass, unless a source file has changed meanwhile. */
  async begin({ spec }: Job): Promise<() => Promise<void>> {
    const recordings = (spec.contract?.assertions ?? []).map((assertion) => recordingFile(spec, assertion));
    const inputs = [...spec.inputs, ...Object.keys(spec.seal), ...recordings];
    const sources = async (): Promise<string> => {
      const shipped = (await shippedFiles(this.workspace)).map((file) => path.join(this.workspace, file));
      const files = [...inputs, ...shipped.filter((file) => !file.startsWith(`${spec.runs}/`))];
      return digestOf(files.map((file) => [file, fileDigest(file)]));
    };
    const before = await sources();
    return async () => {
      const state = this.#state({ runs: spec.runs, inputs });
      if ((await sources()) === before) this.#entry.write({ runs: spec.runs, inputs, state });
    };
  }

  #state({ runs, inputs }: Omit<Pass, 'state'>): string {
    const disk = [...workspaceDisk({ folder: this.workspace, runsFolder: runs })];
    const files = disk.flatMap(([file, { kind, stamp }]) => (kind === 'folder' ? [] : [file, stamp]));
    return digestOf([files, inputs.map(fileDigest)]);
  }
}
