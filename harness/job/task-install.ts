import { existsSync } from 'node:fs';
import path from 'node:path';
import { commandsOf } from '../spec/parse/shell-line.js';
import { readManifest } from '../spec/resources/manifest.js';
import { LOCKFILES, packageManagerOf } from '../spec/resources/package-managers.js';
import { commandsSchema, INSTALL } from '../spec/schemas/commands.js';
import type { Spec } from '../spec/spec.js';
import { shellWord } from '../system/text.js';

const INSTALLS_PACKAGES = /^((npm|yarn|pnpm|bun|deno) (ci|i|install)\b|yarn$)/;

/** A fresh checkout has no packages, so a task that states no install gets that of the project's package manager. */
export async function withInstall(spec: Spec): Promise<Spec> {
  const { commands, root } = spec;
  const isStated = commands.some(
    ({ name, command }) => name === INSTALL || commandsOf(command).some((part) => INSTALLS_PACKAGES.test(part)),
  );
  const folders = isStated ? [] : packageFolders(spec);
  if (folders.length === 0) return spec;
  const lines = folders.map(async (folder) => {
    const line = await installLine(path.join(root, folder));
    return folder === '.' ? line : `(cd ${shellWord(folder)} && { ${line}; })`;
  });
  const stage = {
    name: INSTALL,
    command: (await Promise.all(lines)).join(' && '),
    source: { file: spec.file, line: 1 },
  };
  return { ...spec, commands: [...commandsSchema.parse({ commands: [stage] }).commands, ...commands] };
}

/** The root, and each folder that a command names, as in `cd web && npm test`, unless the root's install covers it. */
function packageFolders({ commands, root }: Spec): string[] {
  const has = (folder: string, file: string): boolean => existsSync(path.join(root, folder, file));
  const isSeparate = (folder: string): boolean =>
    !has('.', 'package.json') || Object.values(LOCKFILES).some((files) => files.some((file) => has(folder, file)));
  const words = commands.flatMap(({ command }) => command.split(/[\s;&|()='"]+/));
  const named = words.filter((word) => !/^(\/|\.\.)/.test(word) && isSeparate(word));
  const folders = new Set(['.', ...named.map((word) => path.relative(root, path.join(root, word)) || '.')]);
  return [...folders].filter((folder) => has(folder, 'package.json'));
}

async function installLine(folder: string): Promise<string> {
  if (existsSync(path.join(folder, 'pnpm-workspace.yaml'))) return 'pnpm install';
  const { name, install } = await packageManagerOf(folder);
  // With no package yet, there is something to install only once the agent has added one.
  return readManifest(folder).hasPackages ? install : `test ! -f ${LOCKFILES[name]![0]} || ${install}`;
}
