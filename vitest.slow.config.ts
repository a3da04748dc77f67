import { defineConfig } from 'vitest/config';

// Tests that take too long for `npm test`.
export default defineConfig({
  test: {
    include: ['tests/slow/*.slow.ts'],
    globalSetup: ['tests/support/global-setup.ts'],
    fileParallelism: false,
    testTimeout: 600_000,
  },
});
