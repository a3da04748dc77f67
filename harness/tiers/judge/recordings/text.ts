import { recordingHeader } from '../../../spec/resources/recordings.js';
import type { Assertion } from '../../../spec/schemas/contract.js';
import { indent, oneLine } from '../../../system/text.js';
import { PAGE_HELPERS, ONLY_LOOKS, onlyLooks, replayCode, type Step } from '../steps/step.js';
import { HELPERS_FILE } from './helpers-file.js';

const VARIABLES: Record<string, string> = {
  unique: 'const unique = "u" + Math.random().toString(16).slice(2, 12);',
  appDir: 'const appDir = process.env.HARNESS_APP_DIR ?? ".";',
  before: 'const before = {};',
  kept: 'const kept = {};',
  last: 'const last = {};',
};

/** Steps as a Playwright test. */
export function recordingText(assertion: Assertion, steps: Step[]): string {
  const code = steps.map(replayCode).join('\n');
  const used = (names: string[]): string[] => names.filter((name) => new RegExp(`(?<![\\w.])${name}\\b`).test(code));
  const setup = [
    `const { ${used(['act', 'check', 'errors', 'events', 'seen', 'serverCaughtUp', 'settled']).join(', ')} } = watch(() => page);`,
    ...used(Object.keys(VARIABLES)).map((name) => VARIABLES[name]),
  ];
  const title = JSON.stringify(`${assertion.id}: ${oneLine(assertion.statement, 160)}`);
  return [
    recordingHeader(assertion),
    "// Made from a judge's steps. You may edit it; keep the line above.",
    ...(onlyLooks(steps) ? [ONLY_LOOKS] : []),
    'import { expect, test } from "@playwright/test";',
    `import { ${[...used(Object.keys(PAGE_HELPERS)), 'watch'].join(', ')} } from "./${HELPERS_FILE}";\n`,
    `test(${title}, async ({ page }) => {\n${indent(`${setup.join('\n')}\n\n${code}`, 2)}\n});\n`,
  ].join('\n');
}
