// Replaces the entry points that tsc wrote with bundles: loading some 300 modules one by one took most of a short command's time.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const DIST = path.join(ROOT, 'dist');
const ENTRIES = ['harness/cli/main', 'harness/runner/main', 'harness/index'];
/** Every start loads these. Any other package stays a dependency that is loaded when it is needed. */
const BUNDLED =
  /^(zod|yaml|jsonc-parser|picomatch|which|write-file-atomic|fastest-levenshtein|diff|execa|simple-git|@commander-js\/extra-typings|empathic\/.+|get-tsconfig)$/;
const PACKAGE_URL = '\0package-url';

/** A module finds its neighbours from `import.meta.url`, so that stays the address of the file which tsc wrote. */
const keepAddresses = {
  name: 'keep-addresses',
  resolveId: (id) => (id === PACKAGE_URL ? id : undefined),
  load: (id) =>
    id === PACKAGE_URL
      ? `import { createRequire } from 'node:module';
         import { pathToFileURL } from 'node:url';
         export default pathToFileURL(createRequire(import.meta.url).resolve('#package'));`
      : undefined,
  transform(code, id) {
    if (!id.startsWith(DIST) || !code.includes('import.meta.url')) return undefined;
    const address = `new URL(${JSON.stringify(path.relative(ROOT, id))}, packageUrl).href`;
    const uses = [];
    JSON.stringify(this.parse(code), (_, node) => {
      if (node?.type === 'MetaProperty' && node.meta.name === 'import') uses.push(node);
      return typeof node === 'bigint' ? null : node;
    });
    const changed = uses
      .toSorted((a, b) => b.start - a.start)
      .reduce((text, { start, end }) => `${text.slice(0, start)}({ url: ${address} })${text.slice(end)}`, code);
    return `${changed}\nimport packageUrl from ${JSON.stringify(PACKAGE_URL)};`;
  },
};

rmSync(path.join(DIST, 'chunks'), { recursive: true, force: true });
const { output } = await build({
  input: Object.fromEntries(ENTRIES.map((entry) => [entry, path.join(DIST, `${entry}.js`)])),
  platform: 'node',
  external: (id, importer) => isBuiltin(id) || (importer?.startsWith(DIST) && /^[\w@]/.test(id) && !BUNDLED.test(id)),
  resolve: { mainFields: ['module', 'main'] },
  // write-file-atomic reads it, and an ES module has none.
  transform: { define: { __filename: 'import.meta.filename' } },
  plugins: [keepAddresses],
  output: { dir: DIST, chunkFileNames: 'chunks/[name]-[hash].js' },
});

const packages = new Set(
  output.flatMap(({ moduleIds = [] }) =>
    moduleIds.flatMap((id) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? []),
  ),
);
const notices = [...packages].toSorted().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const text = readFileSync(path.join(folder, file ?? 'README.md'), 'utf8');
  const licence = file ? text : text.slice(text.search(/^\W*licen[cs]e/im));
  return `${folder.split('node_modules/').at(-1)}\n\n${licence.trim()}\n`;
});
writeFileSync(
  path.join(DIST, 'chunks/LICENSES.txt'),
  `These files hold code of the following packages.\n\n${notices.join('\n---\n\n')}`,
);
