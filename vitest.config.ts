import { harness } from 'vitest-harness';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const SLOWEST = 'expenses transfer chain fresh-apps plan original-tests proof replay judge-tools judge browser vitest'
  .split(' ')
  .map((name) => `/${name}.test.ts`);

/** Starts the slowest files first, so that none of them is left to run alone at the end. */
class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification): number => Number(SLOWEST.some((name) => moduleId.endsWith(name)));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  plugins: [harness()],
  test: {
    name: 'tests',
    include: ['tests/**/*.test.ts'],
    globalSetup: ['tests/support/global-setup.ts'],
    // Most tests wait on child processes, so more workers than the default pay off.
    maxWorkers: 3,
    testTimeout: 180_000,
    // Removing a project with its installed packages takes a while on a busy machine.
    hookTimeout: 120_000,
    tags: [{ name: 'slow', description: 'Left to `npm run test:slow`.', timeout: 600_000 }],
    sequence: { sequencer: SlowestFirst },
  },
});
