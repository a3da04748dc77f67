import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Problem } from '../../../spec/parse/problems.js';
import type { TestImports } from '../../../spec/spec.js';
import { messageOf } from '../../../system/abort.js';
import { isInside } from '../../../system/scratch.js';
import { aliasTarget, packageFolder } from './aliases.js';
import { classify, realPath, type Layout } from './classify.js';
import { moduleReferences, type ModuleReference } from './parse.js';
import { findModule, isAppSource, WORKSPACE_IMPORT } from './redirect.js';

type Refusal = Pick<Problem, 'message' | 'remedy'>;
type Target = TestImports['files'][string][string];

/** Follows the imports of test files through their helpers, and stops at the app's code. */
export function scanImports(tests: string[], layout: Layout, problems: Problem[] = []): TestImports {
  const files: TestImports['files'] = {};
  const names = new Set<string>();
  const visited = new Set<string>();

  const visit = (file: string, isRequired: boolean): void => {
    if (visited.has(`${isRequired}${file}`)) return;
    visited.add(`${isRequired}${file}`);
    const targets = (files[file] ??= {});
    for (const reference of moduleReferences(file)) {
      const { kind, specifier = '', line } = reference;
      for (const name of reference.names) names.add(name);
      const target = targetOf(reference, file, layout);
      if (!target) continue;
      if ('message' in target) problems.push({ file, line, ...target });
      else if (isRequired && kind === 'static') {
        // Node resolves the imports of such a module without asking any hook.
        const message = `"${specifier}" cannot be resolved in an ES module that a test loads with require().`;
        problems.push({ file, line, message, remedy: 'Load this file with import.' });
      } else {
        targets[specifier] = target;
        if ('helper' in target) visit(target.helper, kind === 'require');
      }
    }
  };
  for (const test of tests) visit(realPath(test), false);
  return { files, names: [...names], appFolders: layout.appFolders };
}

/** Returns undefined for what the runner may resolve by itself, such as an installed package. */
function targetOf(
  { kind, specifier, code }: ModuleReference,
  importer: string,
  layout: Layout,
): Target | Refusal | undefined {
  const useWorkspace = 'Import app code by a relative path or from "@workspace/…", or read it under HARNESS_APP_DIR.';
  if (specifier === undefined) {
    const namesWorkspace = /^.@workspace\//.test(code) || readFileSync(importer, 'utf8').includes('HARNESS_APP_DIR');
    const message = `The path ${code} is computed, so it may lead to your checkout instead of the workspace.`;
    return namesWorkspace ? undefined : { message, remedy: `Write it as one string. ${useWorkspace}` };
  }
  if (WORKSPACE_IMPORT.test(specifier)) return { app: `.${specifier.replace(WORKSPACE_IMPORT, '')}` };
  if (isBuiltin(specifier)) return undefined;

  const bare = specifier.replace(/\?.*/, '');
  let named: string | undefined;
  try {
    named = pathNamedBy(bare, kind, importer);
  } catch (error) {
    const message = `"${specifier}" cannot be resolved: ${messageOf(error)}`;
    if (!packageFolder(importer, bare)) return { message, remedy: 'Repair the tsconfig, or install what it extends.' };
  }
  const checkout = { message: `"${specifier}" leads to your checkout, not to the workspace.`, remedy: useWorkspace };
  if (!named) {
    const folder = packageFolder(importer, bare);
    return folder && isAppSource(folder, layout.appFolders) ? checkout : undefined;
  }
  if (
    path.relative(layout.root, named).split('/').includes('node_modules') &&
    !isAppSource(realPath(named), layout.appFolders)
  )
    return undefined;

  const existing = findModule(named);
  const file = realPath(existing ?? named);
  const role = classify(file, layout);
  if (kind === 'url') return role === 'app' && (existing || bare.includes('*')) ? checkout : undefined;
  if (role === 'test') return existing ? { helper: file } : undefined;
  const app = layout.appFolders.find((folder) => isInside(folder, file));
  // The workspace may spell the extension otherwise, so the path stays as it was written unless it is a link.
  const written = app && isInside(app, named) && existing === file ? named : file;
  if (role === 'app' && app) return { app: `./${path.relative(app, written)}` };
  return {
    message: `"${specifier}" could be the app's code or a helper of the tests.`,
    remedy: `Import app code from "@workspace/${path.relative(app ?? layout.root, file)}". Move a helper into the top-level folder "tests".`,
  };
}

function pathNamedBy(specifier: string, kind: ModuleReference['kind'], importer: string): string | undefined {
  if (specifier.startsWith('file:')) return fileURLToPath(specifier);
  const isPath = kind === 'url' || /^(\.\.?(\/|$)|\/)/.test(specifier);
  return isPath ? path.resolve(path.dirname(importer), specifier) : aliasTarget(importer, specifier);
}
