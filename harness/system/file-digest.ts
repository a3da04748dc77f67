import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';

/** The digest of a file's content, or the empty text for whatever cannot be read as a file. */
export function fileDigest(file: string): string {
  try {
    return statSync(file).isFile() ? createHash('sha256').update(readFileSync(file)).digest('hex') : '';
  } catch {
    return '';
  }
}
