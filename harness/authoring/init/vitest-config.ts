import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { PACKAGE_NAME } from '../own-package.js';
import { nodesOf, parseCode } from '../syntax.js';
import { IMPORT_LINE, withPlugin } from './add-plugin.js';

/** In the order in which Vitest looks. */
const NAMES = ['vitest.config', 'vite.config'].flatMap((name) =>
  ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((ending) => `${name}.${ending}`),
);

const NEW_CONFIG = `${IMPORT_LINE}
import { defineConfig } from 'vitest/config';

export default defineConfig({
  plugins: [harness()],
});
`;

export const HOW_TO_ADD = `Add \`${IMPORT_LINE}\` at its top, and \`harness()\` to its \`plugins\`.`;

export interface ConfigChange {
  file: string;
  state: 'written' | 'edited' | 'present' | 'manual';
  /** Whether the config may have the plugin look for specs elsewhere. */
  movesSpecs?: boolean;
}

export function findConfig(root: string): { file: string; code: string; hasPlugin: boolean } | undefined {
  const file = NAMES.find((name) => existsSync(path.join(root, name)));
  if (!file) return undefined;
  const code = readFileSync(path.join(root, file), 'utf8');
  const program = parseCode(code, file);
  const nodes = program ? [...nodesOf(program)].map(([node]) => node) : [];
  const hasPlugin =
    nodes.some((node) => node.type === 'StringLiteral' && node.value === PACKAGE_NAME) &&
    nodes.some((node) => node.type === 'CallExpression' && /harness$/i.test(code.slice(node.start!, node.callee.end!)));
  return { file, code, hasPlugin };
}

export function addPlugin(root: string): ConfigChange {
  const config = findConfig(root);
  if (!config) {
    // This ending is an ES module whatever package.json says.
    const file = 'vitest.config.mts';
    writeFileSync(path.join(root, file), NEW_CONFIG, { flag: 'wx' });
    return { file, state: 'written' };
  }
  const { file, code, hasPlugin } = config;
  const movesSpecs = /\b(root|specs)\s*:/.test(code);
  if (hasPlugin) return { file, state: 'present', movesSpecs };
  // Bytes that are not UTF-8 would not survive being written back.
  const edited = code.includes('\uFFFD') ? undefined : withPlugin(code, file);
  if (edited) writeFileAtomic.sync(path.join(root, file), edited);
  return { file, state: edited ? 'edited' : 'manual', movesSpecs };
}
