import { harness } from 'vitest-harness';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  plugins: [harness()],
  test: {
    name: 'tests',
    include: ['tests/**/*.test.ts'],
    globalSetup: ['tests/support/global-setup.ts'],
    // Most tests wait on child processes, so more workers than the default pay off.
    maxWorkers: 3,
    testTimeout: 120_000,
  },
});
