import type { Page } from '@playwright/test';
import { HELPERS } from './helpers.js';

/** One thing that the judge did, as the code that does it again. */
export interface Step {
  /** A `move` gets somewhere or logs in, an `action` uses the app, and a `reading` notes a value for a later `verification`. */
  kind: 'move' | 'action' | 'reading' | 'verification';
  code: string;
  /** It verifies only that something is not so, which an error page satisfies too. */
  isNegative?: boolean;
  /** A verification that also changes data, as a POST does. */
  writes?: boolean;
  /** The answers to the dialogs that it opens, as code. */
  dialogs?: string[];
}

export const STEP_TIMEOUT_MS = 5000;
const HUNG_MS = 120_000;

type Compiled = (...values: unknown[]) => Promise<unknown>;
const AsyncFunction = (async () => {}).constructor as new (...source: string[]) => Compiled;

export interface StepRunner {
  /** The page that steps work on. One of them may switch to another tab or user. */
  readonly page: Page;
  run(code: string): Promise<unknown>;
}

/** Runs steps on a page with the very code that a recording would hold, so that the two cannot differ. */
export async function stepRunner(
  page: Page,
  unique: string,
  appDir: string,
  timeoutMs = STEP_TIMEOUT_MS,
): Promise<StepRunner> {
  const { expect } = await import('@playwright/test');
  const helpers = Object.values(HELPERS).join('\n');
  const scope = {
    page,
    unique,
    expect: expect.configure({ timeout: timeoutMs }),
    appDir,
    before: {},
    last: {},
    errors: await new AsyncFunction('page', `${helpers}\nreturn watchErrors(page);`)(page),
    settled: await new AsyncFunction('page', `${helpers}\nreturn watchRequests(page);`)(page),
  };
  page.context().setDefaultTimeout(timeoutMs);
  return {
    get page(): Page {
      return scope.page;
    },
    run: (code) =>
      new Promise((resolve, reject) => {
        // Some of Playwright's calls have no timeout, and a page in an endless loop never answers them.
        const timer = setTimeout(() => reject(new Error('The page does not respond.')), HUNG_MS).unref();
        const body = `${helpers}\ntry {\n${code}\n} finally { scope.page = page; }`;
        new AsyncFunction('scope', ...Object.keys(scope), body)(scope, ...Object.values(scope))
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
export function replayCode({ kind, code, dialogs }: Step): string {
  const answers = dialogs ? `answerDialogs(page, [${dialogs.join(', ')}]);\n` : '';
  return kind === 'move' || kind === 'action' ? `${answers}${code}\nawait settled();` : code;
}
