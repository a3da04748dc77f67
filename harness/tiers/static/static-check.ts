import type { Change, Changes } from '../../spec/changes.js';
import type { Check, Defect } from '../../model/check.js';
import { firstLines } from '../../system/text.js';
import type { Tree } from '../tree.js';

export interface StaticCheck extends Omit<Check, 'tier'> {
  /** The one path that it reads. If that file is withheld from the workspace, the check looks in the project. */
  subject?: string;
  inspect(tree: Tree, changes: Changes | undefined): Defect | undefined;
}
export const NO_BASE_COMMIT: Defect = { message: 'There is no earlier state to compare with.' };

/** Lists changes that are not allowed, and says how to undo them. */
export function undoAdvice(files: Change[], { baseCommit }: Changes): string {
  const lines = files.map(({ file, kind }) => `${kind}: ${file}`);
  return `${firstLines(lines, 20)}\nRemove what was added, and restore the rest with \`git checkout ${baseCommit.slice(0, 12)} -- FILE\`.`;
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
