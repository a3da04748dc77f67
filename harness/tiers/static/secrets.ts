import { checkId, hiddenFields, type Defect } from '../../model/check.js';
import { pathMatcher } from '../../spec/parse/path-pattern.js';
import type { Spec } from '../../spec/spec.js';
import { firstLines } from '../../system/text.js';
import type { Tree } from '../tree.js';
import { mustNotExist } from './files.js';
import { envFiles, keyOf, newHits, newSecretFiles, secretsInEnvFile } from './new-secrets.js';
import { scanOnce, type Hit } from './secret-scan.js';
import type { StaticCheck } from './static-check.js';

export function secretChecks(spec: Spec): StaticCheck[] {
  const { failOnFiles, patterns } = spec.static.secretScan;
  return [
    ...(spec.onlyNewSecrets
      ? [noNewEnvFile(spec)]
      : failOnFiles.map((file) => mustNotExist(checkId('secret-file', file), file))),
    ...patterns.map((rule): StaticCheck => ({
      id: checkId('secret-pattern', rule.name),
      description: `No ${spec.onlyNewSecrets ? 'new key' : 'file'} matches /${rule.pattern}/${rule.allowIn.map((file) => `, except ${file}`).join('')}.`,
      source: rule.source,
      seesUncommitted: true,
      ...hiddenFields(rule),
      inspect(tree): Defect | undefined {
        const places = hitsIn(spec, tree).flatMap((hit) => (hit.rule === rule ? [`${hit.file}:${hit.line}`] : []));
        if (places.length === 0) return undefined;
        const message = `The secret pattern "${rule.name}" matches here (the text is not shown):`;
        return { message, details: firstLines([...new Set(places)], 30) };
      },
    })),
  ];
}

function noNewEnvFile(spec: Spec): StaticCheck {
  return {
    id: checkId('secret-file', '.env'),
    seesUncommitted: true,
    description: 'You add no .env file that git would commit, and no secret to one that it has.',
    inspect(tree): Defect | undefined {
      const files = newSecretFiles(tree, spec.static.secretScan);
      if (files.length === 0) return undefined;
      const message =
        'A new .env file, or a new secret in one, would be committed. Remove it, or have git ignore the file. Placeholders go in .env.example.';
      return { message, details: firstLines(files, 30) };
    },
  };
}

function hitsIn({ onlyNewSecrets, static: { secretScan } }: Spec, tree: Tree): Hit[] {
  return onlyNewSecrets ? newHits(tree, secretScan) : scanOnce(tree, secretScan.patterns);
}

export interface Leaks {
  /** To be kept out of every commit. */
  files: Set<string>;
  /** To be masked in every output. */
  values: string[];
}

export function findLeaks(spec: Spec, tree: Tree): Leaks {
  const { secretScan, fileAssertions } = spec.static;
  const hits = hitsIn(spec, tree);
  const forbidden = fileAssertions.forbidden.map(({ path }) => path).filter((file) => /(^|\/)\.env[^/]*$/.test(file));
  const patterns = [...secretScan.failOnFiles, ...forbidden];
  const withheld = spec.onlyNewSecrets ? newSecretFiles(tree, secretScan) : tree.shipped.filter(pathMatcher(patterns));
  const read = [...patterns.flatMap((pattern) => tree.find(pattern)), ...(spec.onlyNewSecrets ? envFiles(tree) : [])];
  return {
    files: new Set([...hits.map(({ file }) => file), ...withheld]),
    values: [
      ...hits.flatMap(({ text }) => [text, keyOf(text)]),
      ...read.flatMap((file) => secretsInEnvFile(tree, file)),
    ],
  };
}
