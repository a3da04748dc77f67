import type { History } from '../../workspace/history.js';
import path from 'node:path';
import { allowedMatcher, reviewedMatcher, splitProtected, type Changes } from '../../spec/changes.js';
import { pathMatcher } from '../../spec/parse/path-pattern.js';
import type { Spec } from '../../spec/spec.js';
import type { RunState } from '../../store/state.js';
import { fileDigest } from '../../system/disk.js';
import { remove } from '../../system/scratch.js';
import type { Tree } from '../../tiers/tree.js';
import { linesOf } from '../../workspace/diff.js';
import { changedSince, usersFiles } from '../files/user-edits.js';
import type { RunWorkspace } from '../files/workspace.js';

function wholeFileMatcher({ protectedPaths }: Spec): (file: string) => boolean {
  return pathMatcher(protectedPaths.filter((entry) => splitProtected(entry).key === undefined));
}

/** What a commit or a git tree changes, compared with the seed. */
export async function changesUpTo(
  spec: Spec,
  history: History,
  state: RunState,
  tree: Tree,
  commit = state.head!,
): Promise<Changes> {
  const { baseCommit } = state.seeded!;
  // The boundaries are for the agent, and the user's own edits cross none.
  const edits = await usersFiles(history, baseCommit, state.edits);
  const before: Changes['before'] = {};
  for (const { file, key } of spec.protectedPaths.map(splitProtected)) {
    if (key !== undefined) before[file] = await history.textAt(edits.get(file) ?? baseCommit, file);
  }
  const digests = Object.fromEntries(
    tree.shipped.filter(wholeFileMatcher(spec)).map((file) => [file, fileDigest(path.join(tree.folder, file))]),
  );
  const files = await history.changes(baseCommit, commit);
  const reviews = spec.review.map(reviewedMatcher);
  const lines: Changes['lines'] = new Map();
  for (const { file, kind } of files) {
    if (kind !== 'deleted' && reviews.some((isReviewed) => isReviewed(file)))
      lines.set(file, await linesOf(history.gitDir, baseCommit, commit, file));
  }
  const byAgent = edits.size > 0 ? await changedSince(history, baseCommit, edits, commit) : undefined;
  const { plan, started } = state;
  const isDelivered = files.length === 0 && plan.increments.every(({ digest }) => started.inProject.includes(digest));
  return {
    baseCommit,
    files: files.filter(({ file }) => byAgent?.has(file) ?? true),
    before,
    digests,
    lines,
    isDelivered,
  };
}

/**
 * Notes what is forbidden before the commands run, and gives the function that undoes what they did to forbidden and
 * protected paths, and outside the allowed ones. Left there, it would be delivered, or held against the agent's next turn.
 */
export function guardPaths(spec: Spec, workspace: RunWorkspace, commit: string): () => Promise<void> {
  const { folder, history } = workspace;
  const patterns = [
    ...spec.static.fileAssertions.forbidden.map((rule) => rule.path),
    ...spec.static.secretScan.failOnFiles,
  ];
  const forbidden = (): string[] => {
    const tree = workspace.treeOf(folder, []);
    return patterns.flatMap((pattern) => tree.find(pattern));
  };
  const present = new Set(forbidden());
  return async () => {
    for (const file of forbidden().filter((found) => !present.has(found))) await remove(path.join(folder, file));
    if (spec.protectedPaths.length + spec.allowedPaths.length === 0) return;
    const isAllowed = allowedMatcher(spec);
    const isProtected = wholeFileMatcher(spec);
    const touched = (await history.changes(commit, await workspace.snapshot())).filter(
      ({ file }) => isProtected(file) || !isAllowed(file),
    );
    for (const { file } of touched) await remove(path.join(folder, file));
    await history.restore(
      commit,
      touched.filter(({ kind }) => kind !== 'added').map(({ file }) => file),
    );
  };
}
