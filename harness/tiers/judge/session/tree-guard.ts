import type { Defect } from '../../../model/check.js';
import { infrastructure } from '../../../system/abort.js';
import { firstLines } from '../../../system/text.js';
import type { JudgeAdapter } from '../../tier.js';

const CODE = /\.(html|css|[cm]?[jt]sx?|vue|svelte|py)$/;

/** The app changed files that would ship. No verdict counts, and the agent can repair it. */
export class AppWroteFiles extends Error {
  readonly defect: Defect;

  constructor(readonly files: string[]) {
    super('The app wrote to files that git does not ignore while it was judged.');
    const remedy =
      'Add them to .gitignore, and have the app make them where they are missing. A tracked one must be deleted too.';
    this.defect = { message: this.message, details: `${firstLines(files, 10)}\n${remedy}` };
  }
}

/** Throws if the workspace has changed. `app` says that only a tool's call, which may use the app, has run since. */
export type TreeGuard = (lastActor: 'judge' | 'app') => Promise<void>;

export async function guardTree(adapter: JudgeAdapter): Promise<TreeGuard> {
  const before = await adapter.fingerprint();
  return async (lastActor) => {
    const now = await adapter.fingerprint();
    const files = new Set([...before.keys(), ...now.keys()]);
    const changed = [...files].filter((file) => before.get(file) !== now.get(file));
    if (changed.length === 0) return;
    // An app may save its data at any time. A file of code is its own only if a request has just added it.
    const isAppsOwn = (file: string): boolean => !CODE.test(file) || (lastActor === 'app' && !before.has(file));
    if (changed.every(isAppsOwn)) throw new AppWroteFiles(changed);
    throw infrastructure(
      'The workspace changed while it was being judged, so the verdict is void.',
      'A judge may only read. If the app itself writes these files, have git ignore them.',
      firstLines(changed, 10),
    );
  };
}
