import { fileURLToPath } from 'node:url';
import type { Check } from '../model/check.js';
import { tierTitles } from '../tiers/index.js';
import { ANSWER_KEY, RUN_ID, SPEC_ID } from './protocol.js';

const SUITE_MODULE = fileURLToPath(new URL('./connect.js', import.meta.url));

const FINAL_TITLES = [
  ['clean-room', 'Clean room'],
  ['proof', 'Proof of work'],
] as const;

interface SuitePlan {
  checks: Check[];
  plugins?: string[];
  isValidation?: boolean;
}

/** A spec as a test module. The calls are literal, because Vitest 5 lists tests without running the module. */
export function compileSuite(specPath: string, { checks, plugins, isValidation }: SuitePlan): string {
  const literal = JSON.stringify;
  const block = (title: string, ids: string[]): string[] =>
    ids.length === 0
      ? []
      : [`describe(${literal(title)}, () => {`, ...ids.map((id) => `  test(${literal(id)}, suite.show, 0);`), '});'];
  const idsOf = (tier: string): string[] => checks.filter((check) => check.tier === tier).map(({ id }) => id);
  return [
    "import { afterAll, describe, inject, test } from 'vitest';",
    `import { connectSuite } from ${literal(SUITE_MODULE)};`,
    `const suite = connectSuite(inject(${literal(ANSWER_KEY)}), ${literal(specPath)});`,
    'afterAll(suite.finish, 0);',
    ...block('Harness', isValidation ? [SPEC_ID] : [SPEC_ID, RUN_ID]),
    ...[...tierTitles({ plugins }), ...FINAL_TITLES].flatMap(([tier, title]) => block(title, idsOf(tier))),
    // A validation's tiers report as they end, so the test that waits for all of them comes last.
    ...block('Harness', isValidation ? [RUN_ID] : []),
  ].join('\n');
}
