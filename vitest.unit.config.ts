import { defineConfig } from 'vitest/config';

// These import the source, so they need no build and no browser.
export default defineConfig({ test: { include: ['tests/unit/*.test.ts'], isolate: false, testTimeout: 60_000 } });
