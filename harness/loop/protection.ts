import path from 'node:path';
import { splitProtected, type Changes } from '../spec/changes.js';
import { pathMatcher } from '../spec/path-pattern.js';
import type { Spec } from '../spec/spec.js';
import { fileDigest } from '../system/file-digest.js';
import { remove } from '../system/scratch.js';
import type { Tree } from '../tiers/tree.js';
import type { Run } from './run.js';
import { snapshot } from './survey.js';

function wholeFileMatcher({ protectedPaths }: Spec): (file: string) => boolean {
  return pathMatcher(protectedPaths.filter((entry) => splitProtected(entry).key === undefined));
}

export async function changesUpTo(
  { spec, history, journal }: Run,
  commit: string,
  tree: Tree,
): Promise<Changes | undefined> {
  const baseCommit = journal.state.seeded?.baseCommit;
  if (!baseCommit) return undefined;
  const before: Changes['before'] = {};
  for (const { file, key } of spec.protectedPaths.map(splitProtected)) {
    if (key !== undefined) before[file] = await history.textAt(baseCommit, file);
  }
  const digests = Object.fromEntries(
    tree.shipped.filter(wholeFileMatcher(spec)).map((file) => [file, fileDigest(path.join(tree.folder, file))]),
  );
  return { baseCommit, files: await history.changes(baseCommit, commit), before, digests };
}

/**
 * Notes what is forbidden before the commands run, and gives the function that undoes what they did to forbidden and
 * protected paths. Left there, it would be delivered, or held against the agent's next turn.
 */
export function guardPaths(run: Run, commit: string): () => Promise<void> {
  const { spec, workspace, history } = run;
  const patterns = [
    ...spec.static.fileAssertions.forbidden.map((rule) => rule.path),
    ...spec.static.secretScan.failOnFiles,
  ];
  const forbidden = (): string[] => {
    const tree = run.treeOf(workspace, []);
    return patterns.flatMap((pattern) => tree.find(pattern));
  };
  const present = new Set(forbidden());
  return async () => {
    for (const file of forbidden().filter((found) => !present.has(found))) await remove(path.join(workspace, file));
    if (spec.protectedPaths.length === 0) return;
    const isProtected = wholeFileMatcher(spec);
    const touched = (await history.changes(commit, await snapshot(run))).filter(({ file }) => isProtected(file));
    for (const { file } of touched) await remove(path.join(workspace, file));
    await history.restore(
      commit,
      touched.filter(({ kind }) => kind !== 'added').map(({ file }) => file),
    );
  };
}
