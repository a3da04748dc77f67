import { parseEnv } from 'node:util';
import { checkId, type Defect } from '../../spec/check.js';
import { hiding } from '../../spec/hidden.js';
import { pathMatcher } from '../../spec/path-pattern.js';
import type { Spec } from '../../spec/spec.js';
import { secretValues } from '../../system/environment.js';
import { firstLines } from '../../system/text.js';
import type { Tree } from '../tree.js';
import { mustNotExist } from './files.js';
import { scanOnce } from './secret-scan.js';
import type { StaticCheck } from './static-check.js';

export function secretChecks(spec: Spec): StaticCheck[] {
  const { failOnFiles, patterns } = spec.static.secretScan;
  return [
    ...failOnFiles.map((file) => mustNotExist(checkId('secret-file', file), file)),
    ...patterns.map((rule): StaticCheck => ({
      id: checkId('secret-pattern', rule.name),
      description: `No file matches /${rule.pattern}/${rule.allowIn.map((file) => `, except ${file}`).join('')}.`,
      source: rule.source,
      ...hiding(rule),
      inspect(tree): Defect | undefined {
        const places = scanOnce(tree, patterns).flatMap((hit) =>
          hit.rule === rule ? [`${hit.file}:${hit.line}`] : [],
        );
        if (places.length === 0) return undefined;
        const message = `The secret pattern "${rule.name}" matches here (the text is not shown):`;
        return { message, details: firstLines([...new Set(places)], 30) };
      },
    })),
  ];
}

export interface Leaks {
  /** To be kept out of every commit. */
  files: Set<string>;
  /** To be masked in every output. */
  values: string[];
}

export function findLeaks(spec: Spec, tree: Tree): Leaks {
  const { failOnFiles, patterns } = spec.static.secretScan;
  const hits = scanOnce(tree, patterns);
  const envFiles = spec.static.fileAssertions.forbidden
    .map(({ path }) => path)
    .filter((file) => /(^|\/)\.env[^/]*$/.test(file));
  const secretFiles = [...failOnFiles, ...envFiles];
  const texts = secretFiles.flatMap((pattern) => tree.find(pattern)).map((file) => tree.text(file));
  return {
    files: new Set([...hits.map(({ file }) => file), ...tree.shipped.filter(pathMatcher(secretFiles))]),
    values: [
      // An app prints the value alone, without the `NAME=` that the pattern matched before it.
      ...hits.flatMap(({ text }) => [text, text.match(/[\w+/-]{16,}/g)?.at(-1) ?? text]),
      ...texts.flatMap((text) => (typeof text === 'string' ? secretValues({ ...parseEnv(text) }) : [])),
    ],
  };
}
