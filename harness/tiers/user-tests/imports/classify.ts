import { readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { testFiles, type Spec } from '../../../spec/spec.js';
import { seedFolder } from '../../../spec/withheld.js';
import { isInside } from '../../../system/scratch.js';
import { moduleReferences } from './parse.js';
import { findModule } from './redirect.js';

const TEST_FOLDER = /^(tests?|e2e)\/|(^|\/)(__tests__|__mocks__|__fixtures__|\.harness)\//;
/** An app may have folders of these names too, so they count only around a test file. */
const SHARED_NAME = /^(checks|validators|specs?)\/|^.*\/(tests?|e2e)\//;
const SOURCE_FOLDER = /(^|\/)(src|lib|app)\//;
const RUNNER = /^(vitest|@playwright\/test)$/;

export interface Layout {
  root: string;
  tests: string[];
  /** The folders of the checkout that the workspace stands for. */
  appFolders: string[];
  hasLocalSeed?: boolean;
}

/** With no seed on this machine, the project itself may be a checkout of the app. */
export function layoutOf(spec: Spec, validated?: string): Layout {
  const tests = testFiles(spec).map(realPath);
  const workspace = validated && realPath(validated);
  const isApart = workspace && !tests.some((test) => isInside(workspace, test));
  const appFolders = [...(isApart ? [workspace] : []), realPath(seedFolder(spec) ?? spec.root)];
  return { root: realPath(spec.root), tests, appFolders, hasLocalSeed: Boolean(seedFolder(spec)) };
}

/**
 * Either mistake could be a false pass: app code taken for a helper is never tested, and a helper taken for app code is
 * the agent's to weaken. So a file that could be both is `unclear`.
 */
export function classify(file: string, { root, tests, appFolders, hasLocalSeed }: Layout): 'test' | 'app' | 'unclear' {
  if (tests.includes(file)) return 'test';
  const app = appFolders.find((folder) => isInside(folder, file));
  const relative = path.relative(app ?? root, file);
  if (TEST_FOLDER.test(relative)) return 'test';
  const exists = findModule(file) === file;
  const isSource = SOURCE_FOLDER.test(relative);
  const hasTestIn = (folder: string): boolean => tests.some((test) => isInside(folder, test));
  const stem = (each: string): string => each.replace(/(\.(test|spec))?\.\w+$/, '');
  const isNamesake = tests.some((test) => stem(test) === stem(file));
  const usesRunner = exists && moduleReferences(file).some(({ specifier = '' }) => RUNNER.test(specifier));
  // App code may hold tests of its own.
  const helper =
    isNamesake || (exists && readFileSync(file, 'utf8').includes('import.meta.vitest')) ? 'unclear' : 'test';

  if (!app) {
    const hasTwin = isInside(root, file) && appFolders.some((folder) => findModule(path.join(folder, relative)));
    return !usesRunner && (hasTwin || /^(src|lib|app)\//.test(relative)) ? 'unclear' : 'test';
  }
  const shared = SHARED_NAME.exec(relative)?.[0];
  // At the top of a seed, `validators` is as likely to be the app's.
  if (shared && hasTestIn(path.join(app, shared)))
    return hasLocalSeed && shared === 'validators/' && !usesRunner ? 'unclear' : helper;
  if (usesRunner) return isSource ? 'unclear' : helper;
  if (exists && shared?.match(/(tests?|e2e)\/$/)) return 'unclear';
  const isNearTest = tests.some((test) => isInside(path.dirname(test), file));
  return !exists || !isNearTest || isNamesake || isSource ? 'app' : 'unclear';
}

/** The real path of a file that need not exist. */
export function realPath(file: string): string {
  try {
    return realpathSync(file);
  } catch {
    return path.join(realPath(path.dirname(file)), path.basename(file));
  }
}
