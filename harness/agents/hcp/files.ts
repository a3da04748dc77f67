import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { infrastructure } from '../../system/abort.js';
import type { Redactor } from '../../system/redactor.js';
import { isInside } from '../../system/scratch.js';

export interface FileContent {
  bytes: Buffer;
  executable: boolean;
  /** The real path of the file that it was read from. */
  origin?: string;
}

/** Files by their path from some folder. The path of a single file is empty. */
export type Tree = Map<string, FileContent>;

export function textFile(text: string): FileContent {
  return { bytes: Buffer.from(text), executable: text.startsWith('#!') };
}

export function jsonFile(value: unknown): FileContent {
  return textFile(`${JSON.stringify(value, null, 2)}\n`);
}

export function under(folder: string, tree: Tree): Tree {
  return new Map([...tree].map(([file, content]) => [path.join(folder, file), content]));
}

export function writeTree(root: string, tree: Tree): void {
  mkdirSync(root, { recursive: true });
  for (const [file, { bytes, executable }] of tree) {
    const target = path.join(root, file);
    requireInside(root, path.dirname(target));
    mkdirSync(path.dirname(target), { recursive: true });
    if (lstatSync(target, { throwIfNoEntry: false })?.isDirectory()) {
      throw infrastructure(`${target} is a folder, so no file can be put there.`, 'Name the file in "target".');
    }
    // Writing to a link would change what it points at.
    rmSync(target, { force: true });
    writeFileSync(target, bytes, { mode: executable ? 0o755 : 0o644 });
  }
}

/** Masks secrets in the files directly in a folder. It follows no link. */
export function redactFiles(folder: string, redactor: Redactor): void {
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
  for (const entry of readdirSync(folder, { withFileTypes: true }).filter((candidate) => candidate.isFile())) {
    const file = path.join(folder, entry.name);
    const text = readFileSync(file, 'utf8');
    const redacted = redactor.redact(text);
    if (redacted !== text) writeFileSync(file, redacted);
  }
}

/** The seed or the agent may have put a link where a folder is expected. */
function requireInside(root: string, folder: string): void {
  if (!lstatSync(folder, { throwIfNoEntry: false })) return requireInside(root, path.dirname(folder));
  if (existsSync(folder) && isInside(realpathSync(root), realpathSync(folder))) return;
  throw infrastructure(`${folder} is a link that leads out of ${root}.`, 'Remove the link, or choose another target.');
}
