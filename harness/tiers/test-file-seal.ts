import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { infrastructure } from '../system/abort.js';
import { fileDigest } from '../system/file-digest.js';

const RELATIVE_IMPORT = /(?:from|import|require)\s*\(?\s*['"](\.\.?\/[^'"\n]*)['"]/g;
const ENDINGS = ['', '.ts', '.tsx', '.js', '.mjs', '/index.ts', '/index.js'];

const isFile = (file: string): boolean => statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;

/** The digests of the user's test files and of the files that they import by a relative path. */
export function sealTestFiles(files: string[]): Record<string, string> {
  const all = new Set(files);
  for (const file of all) {
    for (const [, specifier = ''] of readFileSync(file, 'utf8').matchAll(RELATIVE_IMPORT)) {
      const base = path.resolve(path.dirname(file), specifier);
      const candidates = [...ENDINGS.map((ending) => base + ending), base.replace(/\.js$/, '.ts')];
      for (const found of candidates.filter((candidate) => !isFile(base) || candidate === base).filter(isFile))
        all.add(found);
    }
  }
  return Object.fromEntries([...all].map((file) => [file, fileDigest(file)]));
}

/** Their runners read these files from disk at each attempt, so a pass means something only while they are unchanged. */
export function requireUnbrokenSeal(seal: Record<string, string>): void {
  const changed = Object.keys(seal).filter((file) => fileDigest(file) !== seal[file]);
  if (changed.length === 0) return;
  throw infrastructure(
    `The spec's own tests changed during the run, so their result cannot be trusted: ${changed.join(', ')}.`,
    'If you did not edit them, the agent or its code did: restore them, and consider "generator.sandbox".',
  );
}
