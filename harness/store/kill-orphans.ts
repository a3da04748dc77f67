import { ProcessTree } from '../system/process-tree.js';
import { removeScratchOf } from '../system/scratch.js';

/** Ends the processes, and removes the scratch folders, of the run's earlier writers. Each is known by their tag. */
export async function killOrphans(tags: string[]): Promise<void> {
  for (const tag of tags) {
    await new ProcessTree(tag).end();
    await removeScratchOf(tag);
  }
}
