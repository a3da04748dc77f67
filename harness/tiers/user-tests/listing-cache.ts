import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { cacheEntry, environmentKey, digestOf } from '../../system/cache.js';
import { checksumsOf } from './checksums.js';
import type { Layout } from './imports/classify.js';
import { scanImports } from './imports/scan.js';
import type { Host } from '../tier.js';
import type { Listing } from './index.js';

/** A way to reach anything but the runner, the app and the checksummed files, where titles might come from. */
const REACHES_OUT =
  /(?:from|import)\s*['"](?!\.\.?\/|(?:vitest|@playwright\/test)['"]|@workspace)|\b(?:import\s*[(.]|require\b|process\.(?!env\b)|fetch\b|Date\b)/;

const listedSchema = z.object({
  formatVersion: z.literal(1),
  state: z.string(),
  tests: z.array(z.object({ file: z.string(), line: z.number(), title: z.string() })),
});

/**
 * Starting a runner to list tests takes a second or two. A wrong list could not give a false pass: the runner still
 * runs every file whole, and a test that it runs unlisted ends the run.
 */
export async function listOnce(
  files: string[],
  { env }: Host,
  list: () => Promise<Listing>,
  layout: Layout = { root: '/', tests: files, appFolders: [] },
): Promise<Listing> {
  const imports = scanImports(files, layout);
  const checksums = checksumsOf(Object.keys(imports.files));
  if (files.length === 0 || Object.keys(checksums).some((file) => REACHES_OUT.test(readFileSync(file, 'utf8'))))
    return list();
  const state = digestOf([checksums, imports, environmentKey(env)]);
  const entry = cacheEntry(env, 'tests', files, listedSchema);
  const known = entry.read();
  if (known?.state === state && files.every((file) => known.tests.some((test) => test.file === file)))
    return { tests: known.tests, problems: [] };
  const listing = await list();
  if (listing.problems.length === 0 && digestOf(checksumsOf(Object.keys(imports.files))) === digestOf(checksums))
    entry.write({ formatVersion: 1, state, tests: listing.tests });
  return listing;
}
