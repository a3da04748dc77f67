import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { findModule } from './redirect.js';

const tsconfigSchema = z
  .object({
    extends: z.union([z.string(), z.array(z.string())]).default([]),
    references: z.array(z.object({ path: z.string() })).default([]),
    compilerOptions: z
      .object({ baseUrl: z.string().optional(), paths: z.record(z.string(), z.array(z.string())).optional() })
      .default({}),
  })
  .catch({ extends: [], references: [], compilerOptions: {} });

const manifestSchema = z.object({ name: z.string().optional(), exports: z.unknown().optional() }).catch({});

interface Aliases {
  baseUrl?: string;
  paths?: Record<string, string[]>;
  /** The folder of the file that states `paths`. */
  pathsBase?: string;
}

/** The path that `paths` or `baseUrl` of the nearest tsconfig gives a bare specifier. It need not exist. */
export function aliasTarget(importer: string, specifier: string): string | undefined {
  const nearest = findUp(importer, 'tsconfig.json', 'jsconfig.json');
  if (!nearest) return undefined;
  const referenced = readTsconfig(nearest).references.map((each) => path.resolve(path.dirname(nearest), each.path));
  for (const config of [nearest, ...referenced]) {
    const { baseUrl, paths = {}, pathsBase = '' } = aliasesOf(config);
    const prefixLength = (key: string): number => (key.includes('*') ? key.indexOf('*') : Number.MAX_SAFE_INTEGER);
    for (const key of Object.keys(paths).toSorted((a, b) => prefixLength(b) - prefixLength(a))) {
      const [prefix = '', suffix] = key.split('*');
      if (suffix === undefined ? key !== specifier : !specifier.startsWith(prefix) || !specifier.endsWith(suffix))
        continue;
      const rest = specifier.slice(prefix.length, specifier.length - (suffix?.length ?? 0));
      const targets = (paths[key] ?? []).map((each) => path.resolve(baseUrl ?? pathsBase, each.split('*').join(rest)));
      const target = targets.find(findModule) ?? (packageFolder(importer, specifier) ? undefined : targets[0]);
      if (target) return target;
    }
    if (baseUrl && findModule(path.join(baseUrl, specifier))) return path.join(baseUrl, specifier);
  }
  return undefined;
}

/** The real folder of the package that a bare specifier names. `#name` and a package's own name lead to itself. */
export function packageFolder(importer: string, specifier: string): string | undefined {
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? specifier;
  const manifest = findUp(importer, 'package.json');
  const own = manifestSchema.parse(manifest && parse(readFileSync(manifest, 'utf8')));
  if (manifest && (name.startsWith('#') || (own.name === name && own.exports))) return path.dirname(manifest);
  const installed = findUp(importer, path.join('node_modules', name));
  return installed && realpathSync(installed);
}

function readTsconfig(file: string): z.output<typeof tsconfigSchema> {
  return tsconfigSchema.parse(parse(readFileSync(file, 'utf8')));
}

function aliasesOf(config: string, seen: string[] = []): Aliases {
  const file = [config, `${config}.json`, path.join(config, 'tsconfig.json')].find(
    (each) => each.endsWith('.json') && existsSync(each),
  );
  if (!file || seen.includes(file)) return {};
  const folder = path.dirname(file);
  const { extends: parents, compilerOptions } = readTsconfig(file);
  const inherited = [parents].flat().map((parent) => {
    const bases = parent.startsWith('.') ? [folder] : (createRequire(file).resolve.paths(parent) ?? []);
    return Object.assign(
      {},
      ...bases.toReversed().map((base) => aliasesOf(path.resolve(base, parent), [...seen, file])),
    );
  });
  const { baseUrl, paths } = compilerOptions;
  return Object.assign(
    {},
    ...inherited,
    baseUrl !== undefined && { baseUrl: path.resolve(folder, baseUrl) },
    paths && { paths, pathsBase: folder },
  );
}

function findUp(from: string, ...names: string[]): string | undefined {
  const folder = path.dirname(from);
  if (folder === from) return undefined;
  return names.map((name) => path.join(folder, name)).find((each) => existsSync(each)) ?? findUp(folder, ...names);
}
