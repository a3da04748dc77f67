import { parseEnv } from 'node:util';
import type { SecretScan } from '../../spec/schemas/static.js';
import { secretValues } from '../../system/environment.js';
import { isMaskable } from '../../system/redactor.js';
import type { Tree } from '../tree.js';
import { scanOnce, type Hit } from './secret-scan.js';
import { lineAt } from './static-check.js';

const ENV_FILE = /\.env$|(^|\/)\.(envrc|env\.[^/]+|dev\.vars|flaskenv)$/;
/** Projects commit these on purpose, with made-up values. */
const SAMPLE_NAME = /(^|[./])(example|sample|template|dist|defaults|schema|test|testing|ci)(\.[^/]+)?$/;
const SAMPLE_FOLDER = /(^|\/)(__)?(tests?|specs?|fixtures?|testdata|examples?)(__)?\//;

/** The `.env` files that ship and hold a project's own settings. */
export function envFiles(tree: Tree): string[] {
  return tree.shipped.filter((file) => ENV_FILE.test(file) && !SAMPLE_NAME.test(file) && !SAMPLE_FOLDER.test(file));
}

export function secretsInEnvFile(tree: Tree, file: string): string[] {
  const text = tree.text(file);
  return typeof text === 'string' ? secretValues({ ...parseEnv(text) }) : [];
}

/** Those of `failOnFiles` that would ship and that the seed lacks, and any `.env` file that has gained a secret. */
export function newSecretFiles(tree: Tree, { failOnFiles }: SecretScan): string[] {
  const added = failOnFiles.filter((file) => tree.shipped.includes(file) && tree.seed?.text(file) === undefined);
  const keyed = envFiles(tree).filter((file) =>
    secretsInEnvFile(tree, file)
      .flatMap((secret) => secret.split('\n'))
      .some((line) => isMaskable(line.trim()) && !isInSeed(tree, file, line.trim())),
  );
  return [...new Set([...added, ...keyed])];
}

/** The matches whose key is nowhere in the seed, so a test key may be moved or used again. */
export function newHits(tree: Tree, { patterns }: SecretScan): Hit[] {
  const hits = scanOnce(tree, patterns, tree.touched);
  const isNew = ({ file, text }: Hit): boolean => !isInSeed(tree, file, keyOf(text).replace(/^0x/, ''));
  return [...new Set(hits.map(({ file }) => file))].flatMap((file) => {
    const found = hits.filter((hit) => hit.file === file);
    const text = tree.text(file);
    if (typeof text !== 'string') return found.filter(isNew);
    // The scan stops after a number of matches, so old keys could hide a new one.
    return [...new Set(found.map(({ rule }) => rule))].flatMap((rule) =>
      [...text.matchAll(new RegExp(rule.pattern, 'gm'))].flatMap((match) => {
        const hit = { rule, file, text: match[0], line: 0 };
        return isNew(hit) ? [{ ...hit, line: lineAt(text, match.index) }] : [];
      }),
    );
  });
}

/** An app prints the value alone, without the `NAME=` that a pattern matched before it. */
export function keyOf(match: string): string {
  return match.match(/[\w+/-]{16,}/g)?.at(-1) ?? match;
}

/** The file itself is asked first, which spares a search of the whole seed. */
function isInSeed({ seed }: Tree, file: string, secret: string): boolean {
  return seed !== undefined && (Boolean(seed.text(file)?.includes(secret)) || seed.includes(secret));
}
