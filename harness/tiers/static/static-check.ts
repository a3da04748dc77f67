import type { Changes } from '../../spec/changes.js';
import type { Check, Defect } from '../../model/check.js';
import type { Tree } from '../tree.js';

export interface StaticCheck extends Omit<Check, 'tier'> {
  /** The one path that it reads, if so. */
  subject?: string;
  inspect(tree: Tree, changes: Changes | undefined): Defect | undefined;
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
