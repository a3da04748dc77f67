import { checkId, hiddenFields, type Defect } from '../../model/check.js';
import { isGlob, pathMatcher } from '../../spec/parse/path-pattern.js';
import type { Spec } from '../../spec/spec.js';
import { firstLines } from '../../system/text.js';
import type { Tree } from '../tree.js';
import type { StaticCheck } from './static-check.js';

export function fileChecks({ static: { fileAssertions } }: Spec): StaticCheck[] {
  return [
    ...fileAssertions.required.map((rule) => ({
      ...mustExist(checkId('required-file', rule.path), rule.path),
      ...hiddenFields(rule),
    })),
    ...fileAssertions.forbidden.map((rule) => ({
      ...mustNotExist(checkId('forbidden-file', rule.path), rule.path),
      ...hiddenFields(rule),
    })),
  ];
}

export function mustExist(id: string, pattern: string): StaticCheck {
  return { id, subject: pattern, description: `${pattern} exists.`, inspect: (tree) => absence(tree, pattern) };
}

export function mustNotExist(id: string, pattern: string): StaticCheck {
  return {
    id,
    seesUncommitted: true,
    description: `${pattern} does not exist.`,
    inspect: (tree) => presence(tree, pattern),
  };
}

function absence(tree: Tree, pattern: string): Defect | undefined {
  if (tree.find(pattern).some((file) => tree.contains(file))) return undefined;
  return isGlob(pattern) ? { message: `Nothing matches ${pattern}.` } : tree.missing(pattern);
}

function presence(tree: Tree, pattern: string): Defect | undefined {
  const found = tree.findForbidden(pattern);
  if (found.length === 0) return undefined;
  const ships = tree.shipped.some(pathMatcher([pattern]));
  const details = [
    ...(isGlob(pattern) ? [firstLines(found, 20)] : []),
    ...(ships ? [] : ['Git would not commit it, but the rule is that it is not on disk at all.']),
  ];
  return { message: `${pattern} exists, and the spec forbids it.`, details: details.join('\n') || undefined };
}
