export const LOCKFILES: Record<string, string[]> = {
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
  yarn: ['yarn.lock'],
  pnpm: ['pnpm-lock.yaml'],
  bun: ['bun.lock', 'bun.lockb'],
  deno: ['deno.lock'],
};

/** `yarn` of `yarn@3.2.3`. */
export function managerName(packageManager: string): string {
  return packageManager.trim().toLowerCase().replace(/@.*/, '');
}
