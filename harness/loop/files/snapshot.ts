import { lstatSync } from 'node:fs';
import path from 'node:path';
import { gainedKnownSecret } from '../../tiers/static/secret-scan.js';
import { findLeaks } from '../../tiers/static/secrets.js';
import type { Tree } from '../../tiers/tree.js';
import { carriedSecrets } from './carry-files.js';
import { redactorFor } from '../../job/environments.js';
import type { Run } from '../context.js';

/** Looks at the workspace. From here on, secrets found in it are masked, and their files are not to be committed. */
export async function survey(run: Run): Promise<{ tree: Tree; committable: string[]; keyed: string[] }> {
  const tree = run.treeOf(run.workspace, await run.shippedFiles());
  const leaks = findLeaks(run.spec, tree);
  run.redactor.add([...leaks.values, ...carriedSecrets(run)]);
  const keyed = filesWithUsersKeys(run, tree);
  const withheld = new Set([...leaks.files, ...keyed]);
  return { tree, committable: tree.shipped.filter((file) => !withheld.has(file)), keyed };
}

/** The id of a git tree of the workspace as it now is. */
export async function snapshot(run: Run): Promise<string> {
  const { committable, keyed } = await survey(run);
  // Left out, a file of the seed would be delivered as deleted.
  return run.history.writeTree(committable, keyed);
}

/** The files written since the seed, by its preflight and baseline too, that hold one of the user's own secrets, whatever the spec scans for. */
function filesWithUsersKeys(run: Run, tree: Tree): string[] {
  const { spec, surroundings, journal, chain } = run;
  const keys = redactorFor(surroundings.env, spec);
  keys.add(carriedSecrets(run));
  if (chain) keys.add([chain.signer.privateKey]);
  if (run.job.validate || keys.size === 0) return [];
  const { seeded } = journal.state;
  // A run that was copied has new times on all of its files.
  const since = Math.min(run.history.begunAt(), seeded ? Date.parse(seeded.at) : Infinity);
  const files = tree.shipped.filter(
    (file) => lstatSync(path.join(tree.folder, file)).ctimeMs >= since && gainedKnownSecret(tree, file, keys),
  );
  for (const file of files)
    journal.warnOnce(
      `${file} holds the value of one of your secret variables, so what was written to it is in no commit.`,
    );
  return files;
}
