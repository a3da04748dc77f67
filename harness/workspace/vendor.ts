import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Spec } from '../spec/spec.js';
import { CONTEXT_FOLDER, VENDORED_CONTRACT, VENDORED_FAILURES, VENDORED_PRD } from '../spec/workspace-layout.js';
import { remove } from '../system/scratch.js';

/** Writes the agent's context anew before each turn, since the last turn may have changed or removed it. */
export async function vendorContext(spec: Spec, workspace: string, failures?: string): Promise<void> {
  await remove(path.join(workspace, CONTEXT_FOLDER));
  await mkdir(path.join(workspace, CONTEXT_FOLDER), { recursive: true });
  const files = {
    [VENDORED_PRD]: spec.prd[0]?.text,
    [VENDORED_CONTRACT]: spec.contract?.text,
    [VENDORED_FAILURES]: failures,
  };
  for (const [file, text] of Object.entries(files)) {
    if (text !== undefined) await writeFile(path.join(workspace, file), text);
  }
}
