import { mkdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import type { BrowserState, StorageState } from '../../browser/session.js';
import type { Spec } from '../../spec/spec.js';
import { infrastructure, type Abort } from '../../system/abort.js';
import { cacheFolder, digestOf } from '../../system/cache.js';
import type { Environment } from '../../system/environment.js';
import { readJson } from '../../system/errors.js';

const fileSchema = z.object({
  origin: z.string(),
  storageState: z.custom<StorageState>((value) => Array.isArray(Object(value).cookies)),
  sessionStorage: z.array(z.object({ name: z.string(), value: z.string() })).optional(),
});

/** What a browser held after a person logged in. It is in the user's cache, where no commit or bundle can take it. */
export class SavedLogin {
  readonly file: string;

  constructor(
    private readonly spec: Spec,
    private readonly user: string,
    env: Environment,
  ) {
    this.file = path.join(cacheFolder(env, 'logins'), `${digestOf([realpathSync(spec.root), spec.name, user])}.json`);
  }

  /** The app may have had another port when it was saved. */
  read(appUrl?: string): BrowserState {
    const saved = readJson(this.file, fileSchema);
    if (!saved) throw this.needsPerson('has no saved login');
    const { cookies, origins } = saved.storageState;
    const moved = origins.map((each) =>
      appUrl && each.origin === saved.origin ? { ...each, origin: new URL(appUrl).origin } : each,
    );
    return { storageState: { cookies, origins: moved }, sessionStorage: saved.sessionStorage };
  }

  write({ storageState, sessionStorage }: BrowserState, appUrl: string): void {
    mkdirSync(path.dirname(this.file), { recursive: true, mode: 0o700 });
    const saved = { origin: new URL(appUrl).origin, storageState, sessionStorage };
    writeFileAtomic.sync(this.file, JSON.stringify(saved), { mode: 0o600 });
  }

  needsPerson(predicate: string): Abort {
    const remedy = `Run \`harness login ${this.user} ${path.relative(this.spec.root, this.spec.file)}\`.`;
    return infrastructure(`The user "${this.user}" ${predicate}.`, remedy);
  }
}
