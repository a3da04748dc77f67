import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Browser, Page } from '@playwright/test';
import which from 'which';
import type { Problem } from '../../spec/parse/problems.js';
import { badSpec } from '../../spec/parse/problems.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { infrastructure, messageOf } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';
import { clip, oneLine, plain } from '../../system/text.js';
import { reroutingArguments } from '../chain/rerouting.js';

const NAMES_ON_PATH = ['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome'];
const INSTALL = 'Run `npx playwright install --with-deps chromium`, or set HARNESS_CHROMIUM to a Chromium or Chrome.';

/** Each new context would load two pages for an address bar that nobody sees, and each visit start a spare process. */
const UNUSED_FEATURES = ['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'SpareRendererForSitePerProcess'];

export interface Launch {
  executablePath: string;
  args: string[];
}

export interface Chromium {
  launch: Launch;
  browser: Browser;
}

/** The path of a Chromium that was just seen to start. */
export async function findChromium(env: Environment): Promise<string> {
  const { launch, browser } = await startChromium(env);
  await browser.close();
  return launch.executablePath;
}

/** macOS keeps a browser in a bundle, which is not on PATH. */
export function macApplications({ HOME }: Environment): string[] {
  return ['/', ...(HOME ? [HOME] : [])].flatMap((folder) =>
    ['Chromium', 'Google Chrome'].map((name) => path.join(folder, `Applications/${name}.app/Contents/MacOS/${name}`)),
  );
}

/** Starts the first Chromium that will. */
export async function startChromium(env: Environment): Promise<Chromium> {
  const { chromium } = await import('@playwright/test');
  const setting = env.HARNESS_CHROMIUM;
  const candidates = (setting ? [setting] : NAMES_ON_PATH)
    .flatMap((name) => which.sync(name, { path: env.PATH, nothrow: true }) ?? [])
    .concat(setting ? [] : [chromium.executablePath(), ...macApplications(env)].filter(existsSync));
  if (candidates.length === 0) {
    throw infrastructure(
      setting ? `No Chromium was found at "${setting}" (HARNESS_CHROMIUM).` : 'No Chromium was found.',
      INSTALL,
    );
  }
  const args = [...(await leanArguments()), ...reroutingArguments(env)];
  const failures: string[] = [];
  for (const executablePath of candidates) {
    const browser = await launchChromium({ executablePath, args }, env).catch(
      (error: unknown) => void failures.push(`${executablePath}: ${clip(plain(messageOf(error)), 1000)}`),
    );
    if (browser) return { launch: { executablePath, args }, browser };
  }
  throw infrastructure('Chromium does not start.', INSTALL, failures.join('\n'));
}

/**
 * Chromium reads only the last `--disable-features`, so ours must repeat Playwright's own. Playwright tells those only
 * in the error of a launch that failed, so one is made to fail.
 */
async function leanArguments(): Promise<string[]> {
  const log = await launchChromium({ executablePath: '/usr/bin/false', args: [] }, {}).then(() => '', messageOf);
  const [own] = /--disable-features=\S+/.exec(plain(log)) ?? [];
  return own ? [[own, ...UNUSED_FEATURES].join(',')] : [];
}

/** Signals are ours to handle: the run must unwind before its browser goes. */
async function launchChromium(launch: Launch, env: Environment): Promise<Browser> {
  const { chromium } = await import('@playwright/test');
  return chromium.launch({
    ...launch,
    env,
    timeout: 60_000,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  });
}

/** Only a browser can tell whether a selector is valid, and no repair could fix one that is not. */
export async function requireValidSelectors(smoke: Smoke, page: Page): Promise<void> {
  const selectors = smoke.routes.flatMap(({ assertions, source }) =>
    assertions.selectors.map((selector) => ({ selector, source })),
  );
  const problems: Problem[] = [];
  for (const { selector, source } of selectors) {
    await page
      .locator(selector)
      .count()
      .catch((error: unknown) => {
        if (page.isClosed()) throw infrastructure('Chromium ended as it started.', INSTALL, messageOf(error));
        const cause = oneLine(messageOf(error).split('\n')[0] ?? '', 200);
        problems.push({
          ...source,
          message: `The selector "${selector}" is not valid (${cause}).`,
          remedy: 'Write it as CSS.',
        });
      });
  }
  if (problems.length > 0) throw badSpec(problems);
}
