import type { Page } from '@playwright/test';

/** One thing that the judge did, as the code that does it again. */
export interface Step {
  /** A `move` gets somewhere, an `action` uses the app, a `reading` notes a value, and a `request` both acts and verifies. */
  kind: 'move' | 'action' | 'reading' | 'verification' | 'request';
  code: string;
}

export const STEP_TIMEOUT_MS = 5000;
const HUNG_MS = 120_000;

/** The functions that steps call, as text: a recording carries those that it needs, and imports nothing of ours. */
export const HELPERS = {
  watchRequests: `/** Gives a function that waits, for 5 s at most, until the page's requests have ended. */
function watchRequests(page) {
  const open = new Set();
  page.on('request', (request) => request.resourceType() !== 'eventsource' && open.add(request));
  page.on('requestfinished', (request) => open.delete(request));
  page.on('requestfailed', (request) => open.delete(request));
  return async () => {
    for (let quiet = 0, waited = 0; quiet < 150 && waited < 5000; waited += 25) {
      await new Promise((resolve) => setTimeout(resolve, 25));
      quiet = open.size > 0 ? 0 : quiet + 25;
    }
    open.clear();
  };
}`,
  numberIn: `/** The one number in an element's text, such as -1234.5 in "-$1,234.50". */
async function numberIn(locator) {
  const text = await locator.filter({ visible: true }).innerText();
  const numbers = text.match(/[-−]?\\p{Sc}?\\d+(,\\d{3})*(\\.\\d+)?/gu) ?? [];
  if (numbers.length !== 1) throw new Error('Expected exactly one number in ' + JSON.stringify(text));
  return Number(numbers[0].replace('−', '-').replace(/[^-\\d.]/g, ''));
}`,
  errorsOf: `async function errorsOf(page) {
  const messages = await page.consoleMessages({ filter: 'all' });
  const logged = messages.filter((message) => message.type() === 'error' && !message.location().url.endsWith('/favicon.ico'));
  return [...(await page.pageErrors({ filter: 'all' })).map(String), ...logged.map((message) => message.text())];
}`,
  measure: `/** Evaluates an expression in the page. Chromium refuses one that could change anything. */
async function measure(page, expression) {
  const session = await page.context().newCDPSession(page);
  const options = { expression, throwOnSideEffect: true, returnByValue: true, timeout: 2000 };
  const { result, exceptionDetails } = await session.send('Runtime.evaluate', options).finally(() => session.detach());
  if (exceptionDetails) throw new Error(result.description);
  return result.value;
}`,
};

type Compiled = (...values: unknown[]) => Promise<unknown>;
const AsyncFunction = (async () => {}).constructor as new (...source: string[]) => Compiled;

export type StepRunner = (code: string) => Promise<unknown>;

/** Runs steps on a page with the very code that a recording would hold, so that the two cannot differ. */
export async function stepRunner(page: Page, unique: string, timeoutMs = STEP_TIMEOUT_MS): Promise<StepRunner> {
  const { expect } = await import('@playwright/test');
  const helpers = Object.values(HELPERS).join('\n');
  const scope = {
    page,
    unique,
    expect: expect.configure({ timeout: timeoutMs }),
    before: {},
    settled: await new AsyncFunction('page', `${helpers}\nreturn watchRequests(page);`)(page),
  };
  page.setDefaultTimeout(timeoutMs);
  return (code) =>
    new Promise((resolve, reject) => {
      // Some of Playwright's calls have no timeout, and a page in an endless loop never answers them.
      const timer = setTimeout(() => reject(new Error('The page does not respond.')), HUNG_MS).unref();
      new AsyncFunction(...Object.keys(scope), `${helpers}\n${code}`)(...Object.values(scope))
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
}

/** A step as it is replayed. The judge was slow enough for each action's effects to land, and a replay must be too. */
export function replayCode({ kind, code }: Step): string {
  return kind === 'move' || kind === 'action' ? `${code}\nawait settled();` : code;
}
