import path from 'node:path';
import type { TestImports } from '../../spec/spec.js';
import { widened, type CodeSandbox } from '../../system/sandbox.js';

/** These test files and the helpers that they import, however indirectly. */
export function importsOf({ files: all, ...rest }: TestImports, files: string[]): TestImports {
  const found = new Set(files);
  for (const file of found) {
    for (const target of Object.values(all[file] ?? {})) if ('helper' in target) found.add(target.helper);
  }
  return { ...rest, files: Object.fromEntries([...found].map((file) => [file, all[file] ?? {}])) };
}

/** A runner sees the files that it runs and the data beside them, and no other check. */
export function sandboxForTests(
  sandbox: CodeSandbox | undefined,
  imports: TestImports,
  files: string[],
): CodeSandbox | undefined {
  const needed = Object.keys(importsOf(imports, files).files);
  const beside = files.flatMap((file) => {
    const folder = path.dirname(file);
    const isHidden = sandbox?.hidden.includes(folder);
    return isHidden ? path.join(folder, '__snapshots__', `${path.basename(file)}.snap`) : folder;
  });
  return widened(sandbox, { visible: [...needed, ...beside] });
}
