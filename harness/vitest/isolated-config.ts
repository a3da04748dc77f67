import type { ViteUserConfig } from 'vitest/config';

/** Keeps a Vitest of ours from reading the user's PostCSS configuration and `.env` files, or writing beside them. */
export function isolatedViteConfig(cacheDir?: string): ViteUserConfig {
  return { cacheDir, envDir: false, publicDir: false, css: { postcss: {} }, server: { fs: { strict: false } } };
}
