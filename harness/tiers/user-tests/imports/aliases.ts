import { readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import * as find from 'empathic/find';
import { createPathsMatcher, parseTsconfig } from 'get-tsconfig';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { findModule } from './redirect.js';

const manifestSchema = z.object({ name: z.string().optional(), exports: z.unknown().optional() }).catch({});

/**
 * The path that `paths` or `baseUrl` of the nearest tsconfig gives a bare specifier. It need not exist. Throws if that
 * tsconfig, or one that it names, cannot be read.
 */
export function aliasTarget(importer: string, specifier: string): string | undefined {
  const nearest = find.any(['tsconfig.json', 'jsconfig.json'], { cwd: path.dirname(importer) });
  if (!nearest) return undefined;
  const referenced = (parseTsconfig(nearest).references ?? [])
    .map((each) => path.resolve(path.dirname(nearest), each.path))
    .map((each) => (each.endsWith('.json') ? each : path.join(each, 'tsconfig.json')));
  for (const file of [nearest, ...referenced]) {
    const config = parseTsconfig(file);
    const targets = createPathsMatcher({ path: file, config })?.(specifier) ?? [];
    const existing = targets.find(findModule);
    if (existing) return existing;
    // An alias may lead to a file that the agent has yet to write. `baseUrl` alone matches every name, so it is no alias.
    const underBaseUrl = path.resolve(path.dirname(file), config.compilerOptions?.baseUrl ?? '.', specifier);
    const unwritten = targets.find((target) => target !== underBaseUrl);
    if (unwritten && !packageFolder(importer, specifier)) return unwritten;
  }
  return undefined;
}

/** The real folder of the package that a bare specifier names. `#name` and a package's own name lead to itself. */
export function packageFolder(importer: string, specifier: string): string | undefined {
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? specifier;
  const cwd = path.dirname(importer);
  const manifest = find.up('package.json', { cwd });
  const own = manifestSchema.parse(manifest && parse(readFileSync(manifest, 'utf8')));
  if (manifest && (name.startsWith('#') || (own.name === name && own.exports))) return path.dirname(manifest);
  const installed = find.up(path.join('node_modules', name), { cwd });
  return installed && realpathSync(installed);
}
