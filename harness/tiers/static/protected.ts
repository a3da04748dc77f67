import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { checkId, type Defect } from '../../model/check.js';
import { splitProtected, type Changes } from '../../spec/changes.js';
import { pathMatcher } from '../../spec/parse/path-pattern.js';
import type { Spec } from '../../spec/spec.js';
import { fileDigest } from '../../system/disk.js';
import { firstLines, oneLine } from '../../system/text.js';
import type { Tree } from '../tree.js';
import { parse, valuesAtPath } from './json.js';
import { NO_BASE_COMMIT, undoAdvice, type StaticCheck } from './static-check.js';
import * as jsonc from 'jsonc-parser';

export function protectedChecks(spec: Spec): StaticCheck[] {
  return spec.protectedPaths.map((entry) => ({
    id: checkId('protected', entry),
    description: `${entry} is left exactly as it is.`,
    readsChange: true,
    inspect(tree, changes): Defect | undefined {
      if (!changes) return NO_BASE_COMMIT;
      const { file, key } = splitProtected(entry);
      if (key === undefined) return changedFiles(file, changes) ?? changedOnDisk(file, tree, changes);
      // A package manager runs a script's hooks with it.
      const keys = [key, ...['pre', 'post'].map((hook) => key.replace(/^scripts\.(?=.)/, `scripts.${hook}`))];
      return [...new Set(keys)].map((each) => changedKey(file, each, tree, changes)).find(Boolean);
    },
  }));
}

function changedFiles(pattern: string, changes: Changes): Defect | undefined {
  const isProtected = pathMatcher([pattern]);
  const touched = changes.files.filter(({ file }) => isProtected(file));
  if (touched.length === 0) return undefined;
  return { message: `${pattern} is protected, and was changed.`, details: undoAdvice(touched, changes) };
}

function changedOnDisk(pattern: string, tree: Tree, { digests }: Changes): Defect | undefined {
  const touched = Object.keys(digests)
    .filter(pathMatcher([pattern]))
    .filter((file) => fileDigest(path.join(tree.folder, file)) !== digests[file]);
  if (touched.length === 0) return undefined;
  return {
    message: `${pattern} is protected, and a script changed it while the checks ran.`,
    details: firstLines(touched, 20),
  };
}

function changedKey(file: string, key: string, tree: Tree, { before }: Changes): Defect | undefined {
  if (before[file] === undefined && !tree.contains(file)) return undefined;
  const now = parse(tree, file);
  if ('defect' in now) return now.defect;
  const [expected, actual] = [jsonc.parse((before[file] ?? '').replace(/^\uFEFF/, '')), now.value].map((value) =>
    valuesAtPath(value, key),
  );
  if (isDeepStrictEqual(expected, actual)) return undefined;
  const show = (values: unknown[] = []): string => oneLine(JSON.stringify(values[0]) ?? '(no such key)', 2000);
  return {
    message: `In ${file}, ${key} is protected, and was changed.`,
    details: `expected: ${show(expected)}\nactual:   ${show(actual)}`,
  };
}
