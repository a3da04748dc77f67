import type { Browser, Page } from '@playwright/test';
import { findLaunch, INSTALL, launchChromium, type Launch } from '../../browser/chromium.js';
import { badSpec, type Problem } from '../../spec/parse/problems.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { Abort, infrastructure, messageOf } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';
import { oneLine } from '../../system/text.js';

interface Chromium {
  launch: Launch;
  browser: Browser;
}

/** Which Chromium starts, and the run's own browser, which validates selectors and serves logins and the judge. */
export class WarmBrowser {
  #found: Promise<Launch> | undefined;
  #chromium: Promise<Chromium> | undefined;
  #isClosed = false;
  readonly #validSelectors = new Set<string>();

  async launchOptions(env: Environment): Promise<Launch> {
    if (this.#isClosed) throw new Abort('cancelled', 'The run has ended.');
    this.#found = this.#found?.catch(() => findLaunch(env)) ?? findLaunch(env);
    const { executablePath, args } = await this.#found;
    // A plugin may reroute hosts. A proxy would resolve their names by itself.
    const rerouting = env.HARNESS_HOST_RULES
      ? [`--host-resolver-rules=${env.HARNESS_HOST_RULES}`, '--no-proxy-server']
      : [];
    // A context's `ignoreHTTPSErrors` does not reach the script of a service worker.
    return { executablePath, args: [...args, ...rerouting, '--ignore-certificate-errors'] };
  }

  /** Starts it again if it has died, as it does when an agent ends every browser on the machine, or for new rules on hosts. */
  get(env: Environment): Promise<Chromium> {
    const next = async (last?: Chromium): Promise<Chromium> => {
      const launch = await this.launchOptions(env);
      if (last?.browser.isConnected() && last.launch.args.join() === launch.args.join()) return last;
      await last?.browser.close();
      const browser = await launchChromium(launch, env).catch((error: unknown) => {
        throw infrastructure('Chromium does not start.', INSTALL, messageOf(error));
      });
      return { launch, browser };
    };
    if (this.#isClosed) return next();
    return (this.#chromium = this.#chromium?.then(next, () => next()) ?? next());
  }

  async prepare(smoke: Smoke, env: Environment): Promise<void> {
    const selectors = smoke.routes.flatMap(({ assertions }) => assertions.selectors);
    await this.launchOptions(env);
    if (selectors.every((selector) => this.#validSelectors.has(selector))) return;
    const page = await (await this.get(env)).browser.newPage();
    await requireValidSelectors(smoke, page).finally(() => page.close());
    for (const selector of selectors) this.#validSelectors.add(selector);
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.#found, this.#chromium]);
    this.#isClosed = true;
    await (await this.#chromium)?.browser.close();
  }
}

/** Only a browser can tell whether a selector is valid, and no repair could fix one that is not. */
async function requireValidSelectors(smoke: Smoke, page: Page): Promise<void> {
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
