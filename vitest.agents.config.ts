import { defineConfig } from 'vitest/config';

/** The tests that run real agent CLIs against a scripted model: `npm run test:agents`. */
export default defineConfig({
  test: {
    name: 'agents',
    include: ['tests/real-agents/*.agents.ts'],
    fileParallelism: false,
    testTimeout: 180_000,
  },
});
