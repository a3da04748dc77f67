import { fileURLToPath } from 'node:url';
import type { Check, TierName } from '../model/check.js';
import { RUN_ID, ANSWER_KEY, SPEC_ID } from './protocol.js';

const SUITE_MODULE = fileURLToPath(new URL('./connect.js', import.meta.url));

const TITLES: Record<TierName, string> = {
  static: 'Tier 0: files',
  commands: 'Tier 1: commands',
  routes: 'Tier 2: browser',
  semantic: 'Tier 3: contract',
  chain: 'Tier 3.5: chain',
  'clean-room': 'Clean room',
  proof: 'Proof of work',
};

/** A spec as a test module. The calls are literal, because Vitest 5 lists tests without running the module. */
export function compileSuite(specPath: string, checks: Check[]): string {
  const literal = JSON.stringify;
  const block = (title: string, ids: string[]): string[] =>
    ids.length === 0
      ? []
      : [`describe(${literal(title)}, () => {`, ...ids.map((id) => `  test(${literal(id)}, suite.show);`), '});'];
  const idsOf = (tier: string): string[] => checks.filter((check) => check.tier === tier).map(({ id }) => id);
  return [
    "import { beforeAll, describe, inject, test } from 'vitest';",
    `import { connectSuite } from ${literal(SUITE_MODULE)};`,
    `const suite = connectSuite(inject(${literal(ANSWER_KEY)}), ${literal(specPath)});`,
    'beforeAll(suite.ask, 0);',
    ...block('Harness', [SPEC_ID, RUN_ID]),
    ...Object.entries(TITLES).flatMap(([tier, title]) => block(title, idsOf(tier))),
  ].join('\n');
}
