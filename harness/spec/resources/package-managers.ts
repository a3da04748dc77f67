import { existsSync } from 'node:fs';
import path from 'node:path';
import { detect } from 'package-manager-detector';
import type { Environment } from '../../system/environment.js';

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

export const LOCKFILES: Record<string, string[]> = {
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
  yarn: ['yarn.lock'],
  pnpm: ['pnpm-lock.yaml'],
  bun: ['bun.lock', 'bun.lockb'],
  deno: ['deno.lock'],
};

/** By the nearest "packageManager" or lockfile in the repository, or else by the one that started us. */
export async function packageManagerOf(folder: string, env: Environment = {}): Promise<PackageManager> {
  const found = await detect({ cwd: folder, stopDir: (each) => existsSync(path.join(each, '.git')) });
  const name = found?.name ?? env.npm_config_user_agent?.split('/')[0];
  return MANAGERS.find((each) => each.name === name) ?? NPM;
}

/** `yarn` of `yarn@3.2.3`. */
export function managerName(packageManager: string): string {
  return packageManager.trim().toLowerCase().replace(/@.*/, '');
}
