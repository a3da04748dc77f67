import { lstatSync } from 'node:fs';
import path from 'node:path';
import { holdsKnownSecret } from '../tiers/static/secret-scan.js';
import { findLeaks } from '../tiers/static/secrets.js';
import type { Tree } from '../tiers/tree.js';
import { carriedSecrets } from './carried.js';
import { redactorFor } from './environments.js';
import type { Run } from './run.js';

/** Looks at the workspace. From here on, secrets found in it are masked, and their files are not to be committed. */
export async function survey(run: Run): Promise<{ tree: Tree; committable: string[] }> {
  const tree = run.treeOf(run.workspace, await run.shippedFiles());
  const leaks = findLeaks(run.spec, tree);
  run.redactor.add([...leaks.values, ...carriedSecrets(run)]);
  const withheld = new Set([...leaks.files, ...filesWithUsersKeys(run, tree)]);
  return { tree, committable: tree.shipped.filter((file) => !withheld.has(file)) };
}

/** The id of a git tree of the workspace as it now is. */
export async function snapshot(run: Run): Promise<string> {
  return run.history.writeTree((await survey(run)).committable);
}

/** The files written since the seed that hold one of the user's own secrets, whatever the spec scans for. */
function filesWithUsersKeys(run: Run, tree: Tree): string[] {
  const { spec, surroundings, journal, chain } = run;
  const keys = redactorFor(surroundings.env, spec);
  keys.add(carriedSecrets(run));
  if (chain) keys.add([chain.signer.privateKey]);
  const { seeded } = journal.state;
  if (!seeded || keys.size === 0) return [];
  const files = tree.shipped.filter((file) => {
    const target = path.join(tree.folder, file);
    return lstatSync(target).ctimeMs >= Date.parse(seeded.at) && holdsKnownSecret(target, keys);
  });
  for (const file of files)
    journal.warnOnce(`${file} holds the value of one of your secret variables, so it is in no commit.`);
  return files;
}
