import type { ViteUserConfig } from 'vitest/config';

/** Keeps a Vitest of ours from reading the user's PostCSS configuration and `.env` files, or writing beside them. */
export function isolatedViteConfig(cacheDir?: string): ViteUserConfig {
  return { cacheDir, envDir: false, publicDir: false, css: { postcss: {} }, server: { fs: { strict: false } } };
}

/** Vitest 5 keeps transforms between runs, but a suite depends on its validators and an import on the agent's files. */
export const NO_TRANSFORM_CACHE: object = { fsModuleCache: false };
