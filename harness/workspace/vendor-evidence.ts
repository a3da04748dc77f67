import { lstatSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { isShareable } from '../model/attachments.js';
import type { Attachment, Outcome } from '../model/check.js';
import { CONTEXT_FOLDER, VENDORED_EVIDENCE, VENDORED_FAILURES } from '../model/workspace-layout.js';
import { digestOf } from '../system/cache.js';
import { remove } from '../system/scratch.js';

function readable({ attachments = [] }: Outcome): Attachment[] {
  return attachments.filter(isShareable);
}

function copyOf(file: string): string {
  return `${VENDORED_EVIDENCE}/${digestOf(file).slice(0, 6)}-${path.basename(file)}`;
}

/** Names the failure's files by their copies, since an agent may be denied whatever is outside its workspace. */
export function withVendoredFiles(failure: Outcome): Outcome {
  return { ...failure, attachments: readable(failure).map(({ name, path: file }) => ({ name, path: copyOf(file) })) };
}

/** Replaces the evidence in the workspace with the files of these failures, and their `text`. */
export async function vendorEvidence(workspace: string, failures: Outcome[], text: string): Promise<void> {
  const inWorkspace = (file: string): string => path.join(workspace, file);
  // A link left by the agent must not lead our writes elsewhere.
  if (!lstatSync(inWorkspace(CONTEXT_FOLDER), { throwIfNoEntry: false })?.isDirectory())
    await remove(inWorkspace(CONTEXT_FOLDER));
  const ignore = `${CONTEXT_FOLDER}/.gitignore`;
  for (const stale of [VENDORED_EVIDENCE, VENDORED_FAILURES, ignore]) await remove(inWorkspace(stale));
  if (failures.length === 0) return;
  await mkdir(inWorkspace(VENDORED_EVIDENCE), { recursive: true });
  await writeFile(inWorkspace(ignore), '*\n');
  await writeFile(inWorkspace(VENDORED_FAILURES), text);
  const files = new Set(failures.flatMap(readable).map((attachment) => attachment.path));
  // A run that was moved or trimmed may have lost a file, and the turn can do without it.
  await Promise.allSettled([...files].map((file) => copyFile(file, inWorkspace(copyOf(file)))));
}
