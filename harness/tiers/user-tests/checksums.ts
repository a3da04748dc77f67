import { infrastructure } from '../../system/abort.js';
import { fileDigest } from '../../system/disk.js';

/** The digests of the user's test files, their helpers and the login scripts. The app's code is not among them. */
export function checksumsOf(files: string[]): Record<string, string> {
  return Object.fromEntries(files.map((file) => [file, fileDigest(file)]));
}

/** Their runners read these files from disk at each attempt, so a pass means something only while they are unchanged. */
export function requireSameChecksums(checksums: Record<string, string>): void {
  const changed = Object.keys(checksums).filter((file) => fileDigest(file) !== checksums[file]);
  if (changed.length === 0) return;
  throw infrastructure(
    `The spec's own tests changed during the run, so their result cannot be trusted: ${changed.join(', ')}.`,
    'If you did not edit them, the agent or its code did: restore them, and consider "generator.sandbox".',
  );
}
