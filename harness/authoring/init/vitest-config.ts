import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as find from 'empathic/find';
import writeFileAtomic from 'write-file-atomic';
import { PACKAGE_NAME } from '../own-package.js';
import { nodesOf, parseCode } from '../../system/syntax.js';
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

interface Config {
  /** From the project's root. */
  file: string;
  code: string;
  hasPlugin: boolean;
  /** What to change by hand. */
  howToAdd: string;
}

export interface ConfigChange {
  file: string;
  /** A `shared` config lies above the project, whose other packages may not have the harness installed. */
  state: 'written' | 'edited' | 'present' | 'manual' | 'shared';
  howToAdd?: string;
  /** Whether the config may have the plugin look for specs elsewhere. */
  movesSpecs?: boolean;
}

export function findConfig(root: string): Config | undefined {
  // Like Vitest, it goes on to the folders above.
  const found = find.any(NAMES, { cwd: root });
  if (!found) return undefined;
  const file = path.relative(root, found);
  const code = readFileSync(path.join(root, file), 'utf8');
  const program = parseCode(code, file);
  const nodes = program ? [...nodesOf(program)].map(([node]) => node) : [];
  const hasPlugin =
    nodes.some((node) => node.type === 'StringLiteral' && node.value === PACKAGE_NAME) &&
    nodes.some((node) => node.type === 'CallExpression' && /harness$/i.test(code.slice(node.start!, node.callee.end!)));
  const isCommonJs = file.endsWith('.cjs') || /\bmodule\.exports\b|\bexports\.default\b|^export\s*=/m.test(code);
  const howToAdd = isCommonJs
    ? `Add \`import('${PACKAGE_NAME}').then(({ harness }) => harness())\` to its \`plugins\`.`
    : `Add \`${IMPORT_LINE}\` at its top, and \`harness()\` to its \`plugins\`.`;
  return { file, code, hasPlugin, howToAdd };
}

export function addPlugin(root: string): ConfigChange {
  const config = findConfig(root);
  if (!config) {
    // This ending is an ES module whatever package.json says.
    const file = 'vitest.config.mts';
    writeFileSync(path.join(root, file), NEW_CONFIG, { flag: 'wx' });
    return { file, state: 'written' };
  }
  const { file, code, hasPlugin, howToAdd } = config;
  const movesSpecs = /\b(root|specs)\s*:/.test(code);
  if (hasPlugin) return { file, state: 'present', movesSpecs };
  // A config of the project's own would take its place, and lose its settings.
  if (file.startsWith('..')) return { file, state: 'shared', movesSpecs, howToAdd };
  // Bytes that are not UTF-8 would not survive being written back.
  const edited = code.includes('\uFFFD') ? undefined : withPlugin(code, file);
  if (edited) writeFileAtomic.sync(path.join(root, file), edited);
  return { file, state: edited ? 'edited' : 'manual', movesSpecs, howToAdd };
}
