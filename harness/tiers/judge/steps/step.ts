import type { Page } from '@playwright/test';
import { indent } from '../../../system/text.js';
import { harnessOf } from '../helpers/harness.js';
import * as pageHelpers from '../helpers/page.js';
import * as pointerHelpers from '../helpers/pointer.js';
import * as valueHelpers from '../helpers/values.js';
import { watch } from '../helpers/watch.js';

/** One thing that the judge did, as the code that does it again. */
export interface Step {
  /** A `move` gets somewhere or logs in, an `action` uses the app, and a `reading` notes a value for a later `verification`. */
  kind: 'move' | 'action' | 'reading' | 'verification';
  code: string;
  /** The step in plain words, as code, since they may hold the unique value. */
  text: string;
  /** The element without which it fails, as code. */
  target?: string;
  /** The elements that it checks, as code. Its picture marks them. */
  subject?: string;
  /** Those of its literals that the app had given before it. */
  copied?: string[];
  /** A verification of nothing but the page, which may be tried again. */
  readsPage?: boolean;
  /** It verifies only that something is not so, which an error page satisfies too. */
  isNegative?: boolean;
  /** A verification that also changes data, as a POST does. */
  writes?: boolean;
  /** The answers to the dialogs that it opens, as code. */
  dialogs?: string[];
}

export const PAGE_HELPERS = { ...pageHelpers, ...pointerHelpers, ...valueHelpers, harnessOf };
export const STEP_TIMEOUT_MS = 5000;
const HUNG_MS = 120_000;

type Compiled = (...values: unknown[]) => Promise<unknown>;
const AsyncFunction = (async () => {}).constructor as new (...source: string[]) => Compiled;

export interface StepRunner {
  /** The page that steps work on. One of them may switch to another tab or user. */
  readonly page: Page;
  /** `timeoutMs` is for this code's verifications. */
  run(code: string, timeoutMs?: number): Promise<unknown>;
}

/** Runs steps on a page with the very code that a recording would hold, so that the two cannot differ. */
export async function stepRunner(
  page: Page,
  unique: string,
  appDir: string,
  timeoutMs = STEP_TIMEOUT_MS,
): Promise<StepRunner> {
  const { expect } = await import('@playwright/test');
  const current = { page: (): Page => page };
  const scope = { ...PAGE_HELPERS, ...watch(() => current.page()), unique, appDir, before: {}, kept: {}, last: {} };
  return {
    get page(): Page {
      return current.page();
    },
    run: (code, timeout = timeoutMs) =>
      new Promise((resolve, reject) => {
        // Some of Playwright's calls have no timeout, and a page in an endless loop never answers them.
        const timer = setTimeout(() => reject(new Error('The page does not respond.')), HUNG_MS).unref();
        const values = { ...scope, current, page: current.page(), expect: expect.configure({ timeout }) };
        new AsyncFunction(...Object.keys(values), `current.page = () => page;\n${code}`)(...Object.values(values))
          .then(resolve, reject)
          .finally(() => clearTimeout(timer));
      }),
  };
}

/** The line that marks a recording whose steps use nothing of the app. */
export const ONLY_LOOKS = '// It only looks.';

export function onlyLooks(steps: Step[]): boolean {
  return steps.every(({ kind, writes }) => kind !== 'action' && !writes);
}

/** A step as it is replayed. The judge was slow enough for each action's effects to land, and a replay must be too. */
export function replayCode({ kind, code, text, dialogs, subject }: Step): string {
  const answers = dialogs ? `answerDialogs(page, [${dialogs.join(', ')}]);\n` : '';
  const runner = kind === 'move' || kind === 'action' ? 'act' : 'check';
  return `await ${runner}(${text}, async () => {\n${indent(answers + code, 2)}\n}${subject ? `, ${subject}` : ''});`;
}
