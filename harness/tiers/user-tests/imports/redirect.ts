// The runners' processes load this file, so it imports only Node's own modules.
import { statSync } from 'node:fs';
import path from 'node:path';
import type { TestImports } from '../../../spec/spec.js';

export const WORKSPACE_IMPORT = /^@workspace(?=\/|$)/;
/** Names the file that holds a runner's `Redirects`. */
export const REDIRECTS_VARIABLE = 'HARNESS_TEST_IMPORTS';
/** Starts the id of an app module while tests are listed, when there is no workspace yet. */
export const PLACEHOLDER = '\0absent-workspace:';
/** Code that defines `anything`, which can be read, called and constructed without end. */
export const ANYTHING = `
  const get = (_, key) => (key === 'then' ? undefined : key === Symbol.toPrimitive ? () => '' : anything);
  const anything = new Proxy(function () {}, { get, apply: () => anything, construct: () => anything });`;

const EXTENSIONS = ['.js', '.ts', '.tsx', '.jsx', '.mjs', '.mts', '.cjs', '.cts', '.json'];

export interface Redirects extends TestImports {
  /** Absent while the tests are only listed. */
  workspace?: string;
  /** The module that the tests get for "@playwright/test". */
  playwrightTest?: string;
}

/** The file that a path names, by the rules of bundlers and TypeScript. */
export function findModule(base: string): string | undefined {
  return [
    base,
    base.replace(/\.([cm]?)js(x?)$/, '.$1ts$2'),
    base.replace(/\.js$/, '.tsx'),
    ...[base, path.join(base, 'index')].flatMap((stem) => EXTENSIONS.map((extension) => stem + extension)),
  ].find(isFile);
}

function isFile(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

const isUnder = (folder: string, file: string): boolean => `${file}/`.startsWith(path.join(folder, '/'));

export function isAppSource(file: string, appFolders: string[]): boolean {
  return appFolders.some((app) => isUnder(app, file) && !path.relative(app, file).split('/').includes('node_modules'));
}

export function importsApp({ files }: TestImports): boolean {
  return Object.values(files).some((targets) => Object.values(targets).some((target) => 'app' in target));
}

/** Where an import of the tests' own code leads. A module that the workspace lacks still leads there, and so fails. */
export function redirect(redirects: Redirects, importer: string, specifier: string): string | undefined {
  const { files, workspace, playwrightTest } = redirects;
  if (files[importer] && specifier === '@playwright/test') return playwrightTest;
  const computed = WORKSPACE_IMPORT.test(specifier)
    ? { app: `.${specifier.replace(WORKSPACE_IMPORT, '')}` }
    : undefined;
  const target = files[importer]?.[specifier] ?? (files[importer] && computed);
  if (!target) return undefined;
  const query = /\?.*/.exec(specifier)?.[0] ?? '';
  if ('helper' in target) return target.helper + query;
  if (!workspace) return `${PLACEHOLDER}${encodeURIComponent(target.app)}.js`;
  const file = path.join(workspace, target.app.replace(/\?.*/, ''));
  return (findModule(file) ?? file) + query;
}

/** Catches what reading the test files could not foresee, such as a computed path. */
export function rejectCheckout({ files, workspace, appFolders, playwrightTest }: Redirects, resolved: string): void {
  const file = resolved.replace(/\?.*/, '');
  if (file === playwrightTest) return;
  if (files[file] || !isAppSource(file, appFolders) || (workspace && isUnder(workspace, file))) return;
  throw new Error(`A test loads ${file}, which is not in the workspace. Import it by a literal relative path.`);
}
