import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Job } from '../../job/job.js';
import { readCheckout, scopeOf, stateOf, type Checkout, type Scope } from '../../loop/copy/checkout.js';
import { recordingFile } from '../../spec/resources/recordings.js';
import { cacheEntry, digestOf, type CacheEntry } from '../../system/cache.js';
import { fileDigest } from '../../system/disk.js';
import type { Environment } from '../../system/environment.js';

const passSchema = z.object({
  scope: z.object({ workspace: z.string(), project: z.string(), runs: z.string(), carryFiles: z.array(z.string()) }),
  inputs: z.array(z.string()),
  state: z.string(),
});

/** The state in which a workspace last passed a spec: that of its checkout, and of the spec's own files. */
export class LastPass {
  readonly #entry: CacheEntry<z.output<typeof passSchema>>;
  #read: { scope: Scope; checkout: Checkout } | undefined;

  constructor(
    specFile: string,
    private readonly workspace: string,
    private readonly env: Environment,
  ) {
    this.#entry = cacheEntry(env, 'hooks', [specFile, workspace], passSchema);
  }

  async stillHolds(): Promise<boolean> {
    const pass = this.#entry.read();
    return pass !== undefined && pass.state === stateWith(await this.#checkoutOf(pass.scope), pass.inputs);
  }

  /** Call it before the checks, so that an edit made while they run counts as a change. */
  async begin({ spec }: Job): Promise<{ checkout: Checkout; notePass: () => void }> {
    const recordings = (spec.contract?.assertions ?? []).map((assertion) => recordingFile(spec, assertion));
    const inputs = [...spec.inputs, ...Object.keys(spec.seal), ...recordings];
    const scope = scopeOf(spec, this.workspace);
    const checkout = await this.#checkoutOf(scope);
    const state = stateWith(checkout, inputs);
    return { checkout, notePass: () => this.#entry.write({ scope, inputs, state }) };
  }

  async #checkoutOf(scope: Scope): Promise<Checkout> {
    if (!isDeepStrictEqual(this.#read?.scope, scope))
      this.#read = { scope, checkout: await readCheckout(scope, this.env) };
    return this.#read!.checkout;
  }
}

function stateWith(checkout: Checkout, inputs: string[]): string {
  return digestOf([stateOf(checkout), inputs.map(fileDigest)]);
}
