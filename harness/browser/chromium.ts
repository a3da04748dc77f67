import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import type { Browser } from '@playwright/test';
import which from 'which';
import { infrastructure, messageOf } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { bestEffort } from '../system/errors.js';
import { clip, plain } from '../system/text.js';

const NAMES_ON_PATH = ['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome'];
/** Chromium with no window, which does the same checks with about a third less work. */
const HEADLESS_SHELL = 'chromium-headless-shell';
export const INSTALL =
  'Run `npx playwright install --with-deps chromium`, or set HARNESS_CHROMIUM to a Chromium or Chrome.';

/** Each new context would load two pages for an address bar that nobody sees, and each visit start a spare process. */
const UNUSED_FEATURES = ['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'SpareRendererForSitePerProcess'];

export interface Launch {
  executablePath: string;
  args: string[];
  headless?: boolean;
}

/** The path of a Chromium that was just seen to start. */
export async function findChromium(env: Environment): Promise<string> {
  return (await findLaunch(env)).executablePath;
}

/** macOS keeps a browser in a bundle, which is not on PATH. */
export function macApplications({ HOME }: Environment): string[] {
  return ['/', ...(HOME ? [HOME] : [])].flatMap((folder) =>
    ['Chromium', 'Google Chrome'].map((name) => path.join(folder, `Applications/${name}.app/Contents/MacOS/${name}`)),
  );
}

/** Tries each Chromium, and gives the options for the first that starts. */
export async function findLaunch(env: Environment, { needsWindow = false } = {}): Promise<Launch> {
  const { chromium } = await import('@playwright/test');
  const setting = env.HARNESS_CHROMIUM;
  const names = needsWindow ? NAMES_ON_PATH : [HEADLESS_SHELL, ...NAMES_ON_PATH];
  const downloaded = [...(needsWindow ? [] : shellsBeside(chromium.executablePath())), chromium.executablePath()];
  const candidates = (setting ? [setting] : names)
    .flatMap((name) => which.sync(name, { path: env.PATH, nothrow: true }) ?? [])
    .concat(setting ? [] : [...downloaded, ...macApplications(env)].filter(existsSync));
  if (candidates.length === 0) {
    throw infrastructure(
      setting ? `No Chromium was found at "${setting}" (HARNESS_CHROMIUM).` : 'No Chromium was found.',
      INSTALL,
    );
  }
  const failures: string[] = [];
  for (const executablePath of candidates) {
    try {
      const browser = await launchChromium({ executablePath, args: [] }, env);
      return { executablePath, args: await leanArguments(browser).finally(() => browser.close()) };
    } catch (error) {
      failures.push(`${executablePath}: ${clip(plain(messageOf(error)), 1000)}`);
    }
  }
  throw infrastructure('Chromium does not start.', INSTALL, failures.join('\n'));
}

/** Playwright downloads the headless shell with its Chromium, and tells only the path of the latter. */
function shellsBeside(downloaded: string): string[] {
  const folder = downloaded.replace(/chromium(-\d+)\/.*/, 'chromium_headless_shell$1');
  return (bestEffort(() => readdirSync(folder)) ?? []).map((build) =>
    path.join(folder, build, 'chrome-headless-shell'),
  );
}

/** Chromium reads only the last `--disable-features`, so ours must repeat the one that Playwright gave it. */
async function leanArguments(browser: Browser): Promise<string[]> {
  const { commandLine } = await (await browser.newBrowserCDPSession()).send('SystemInfo.getInfo');
  const given = commandLine.match(/--disable-features=\S+/g)?.at(-1);
  return given ? [[given, ...UNUSED_FEATURES].join(',')] : [];
}

/** Signals are ours to handle: the run must unwind before its browser goes. */
export async function launchChromium(launch: Launch, env: Environment): Promise<Browser> {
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
