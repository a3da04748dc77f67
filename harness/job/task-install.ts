import { existsSync } from 'node:fs';
import path from 'node:path';
import { commandsOf } from '../spec/parse/shell-line.js';
import { readManifest } from '../spec/resources/manifest.js';
import { LOCKFILES, packageManagerOf } from '../spec/resources/package-managers.js';
import { commandsSchema, INSTALL } from '../spec/schemas/commands.js';
import type { Spec } from '../spec/spec.js';

const INSTALLS_PACKAGES = /^((npm|yarn|pnpm|bun|deno) (ci|i|install)\b|yarn$)/;

/** A fresh checkout has no packages, so a task that states no install gets that of the project's package manager. */
export async function withInstall(spec: Spec): Promise<Spec> {
  const { commands, root } = spec;
  const isStated = commands.some(
    ({ name, command }) => name === INSTALL || commandsOf(command).some((part) => INSTALLS_PACKAGES.test(part)),
  );
  if (isStated || !existsSync(path.join(root, 'package.json'))) return spec;
  const manager = await packageManagerOf(root);
  const isPnpmWorkspace = existsSync(path.join(root, 'pnpm-workspace.yaml'));
  const install = isPnpmWorkspace ? 'pnpm install' : manager.install;
  // With no package yet, there is something to install only once the agent has added one.
  const command =
    isPnpmWorkspace || readManifest(root).hasPackages
      ? install
      : `test ! -f ${LOCKFILES[manager.name]![0]} || ${install}`;
  const stage = { name: INSTALL, command, source: { file: spec.file, line: 1 } };
  return { ...spec, commands: [...commandsSchema.parse({ commands: [stage] }).commands, ...commands] };
}
