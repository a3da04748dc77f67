import { existsSync } from 'node:fs';
import path from 'node:path';
import { readManifest } from '../spec/resources/manifest.js';
import { LOCKFILES, managerName } from '../spec/resources/package-managers.js';
import type { Environment } from '../system/environment.js';

export interface PackageManager {
  name: string;
  /** Adds development packages. */
  add: string;
  /** Runs a package's program. */
  exec: string;
  /** Installs a workspace's packages, even if it is inside a monorepo. */
  install: string;
}

export const NPM = { name: 'npm', add: 'npm i -D', exec: 'npx', install: 'npm install --no-audit --no-fund' };

const MANAGERS: PackageManager[] = [
  { name: 'pnpm', add: 'pnpm add -D', exec: 'pnpm exec', install: 'pnpm install --ignore-workspace' },
  { name: 'yarn', add: 'yarn add -D', exec: 'yarn', install: 'YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install' },
  { name: 'bun', add: 'bun add -d', exec: 'bunx', install: 'bun install' },
  NPM,
];

/** By the nearest "packageManager" or lockfile in the repository, or else by the one that started us. */
export function packageManagerOf(folder: string, env: Environment): PackageManager {
  const named = (name: string | undefined): PackageManager | undefined => MANAGERS.find((each) => each.name === name);
  const has = (file: string): boolean => existsSync(path.join(folder, file));
  const found =
    named(managerName(readManifest(folder).packageManager ?? '')) ??
    MANAGERS.find(({ name }) => LOCKFILES[name]!.some(has));
  if (found) return found;
  if (has('.git') || path.dirname(folder) === folder) return named(env.npm_config_user_agent?.split('/')[0]) ?? NPM;
  return packageManagerOf(path.dirname(folder), env);
}
