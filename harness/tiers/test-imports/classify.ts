import { realpathSync } from 'node:fs';
import path from 'node:path';
import { testFiles, type Spec } from '../../spec/spec.js';
import { seedFolder } from '../../spec/withheld.js';
import { isInside } from '../../system/scratch.js';
import { moduleReferences } from './parse.js';
import { findModule } from './redirect.js';

const TEST_FOLDER = /(^|\/)(tests?|e2e|__tests__|__mocks__|__fixtures__|\.harness)\//;
/** An app may have these too, so they count only at the top of the project, and around a test file. */
const CHECKS_FOLDER = /^(checks|validators|specs?)\//;
const SOURCE_FOLDER = /(^|\/)(src|lib|app)\//;
const RUNNER = /^(vitest|@playwright\/test)$/;

export interface Layout {
  root: string;
  tests: string[];
  /** The folders of the checkout that the workspace stands for. */
  appFolders: string[];
}

/** With no seed on this machine, the project itself may be a checkout of the app. */
export function layoutOf(spec: Spec, validated?: string): Layout {
  const tests = testFiles(spec).map(realPath);
  const workspace = validated && realPath(validated);
  const isApart = workspace && !tests.some((test) => isInside(workspace, test));
  const appFolders = [...(isApart ? [workspace] : []), realPath(seedFolder(spec) ?? spec.root)];
  return { root: realPath(spec.root), tests, appFolders };
}

/**
 * Either mistake could be a false pass: app code taken for a helper is never tested, and a helper taken for app code is
 * the agent's to weaken. So a file that could be both is `unclear`.
 */
export function classify(file: string, { root, tests, appFolders }: Layout): 'test' | 'app' | 'unclear' {
  const exists = findModule(file) === file;
  const importsRunner = exists && moduleReferences(file).some(({ specifier = '' }) => RUNNER.test(specifier));
  if (tests.includes(file) || importsRunner) return 'test';
  const inProject = path.relative(root, file);
  const app = appFolders.find((folder) => isInside(folder, file));
  if (TEST_FOLDER.test(path.relative(app ?? root, file))) return 'test';
  const isNearTest = tests.some((test) => isInside(path.dirname(test), file));
  if (!app) {
    const hasTwin = isInside(root, file) && appFolders.some((folder) => findModule(path.join(folder, inProject)));
    return hasTwin || inProject.startsWith('src/') ? 'unclear' : 'test';
  }
  const stem = (each: string): string => each.replace(/(\.(test|spec))?\.\w+$/, '');
  const isNamesake = tests.some((test) => stem(test) === stem(file));
  const checks = CHECKS_FOLDER.exec(inProject)?.[0];
  if (checks && tests.some((test) => isInside(path.join(root, checks), test))) return isNamesake ? 'unclear' : 'test';
  return !exists || !isNearTest || isNamesake || SOURCE_FOLDER.test(path.relative(app, file)) ? 'app' : 'unclear';
}

/** The real path of a file that need not exist. */
export function realPath(file: string): string {
  try {
    return realpathSync(file);
  } catch {
    return path.join(realPath(path.dirname(file)), path.basename(file));
  }
}
