import path from 'node:path';
import type { Page } from '@playwright/test';
import { urlOfPath } from '../browser/addresses.js';
import { findLaunch, launchChromium } from '../browser/chromium.js';
import { readState } from '../browser/session.js';
import { checksEnvironment, redactorFor } from '../job/environments.js';
import type { Spec } from '../spec/spec.js';
import { infrastructure, messageOf } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { isLoopback } from '../system/loopback.js';
import { withScratch } from '../system/scratch.js';
import { clip, plain } from '../system/text.js';
import { startDevServer } from '../tiers/routes/dev-server.js';
import { withServices } from '../tiers/services/services.js';
import { Tree } from '../tiers/tree.js';
import { SavedLogin } from '../tiers/users/saved-login.js';

interface Options {
  /** Of a server that is already up. With none, the spec's own is started in `workspace`. */
  url?: string;
  workspace?: string;
  /** The page to open. */
  path: string;
  env: Environment;
  signal: AbortSignal;
  untilDone(page: Page, appUrl: string): Promise<void>;
}

/** Opens a browser for a person, and saves what it holds once they are done. Gives the file. */
export async function logInByHand(spec: Spec, user: string, options: Options): Promise<string> {
  const { env, url } = options;
  const saved = new SavedLogin(spec, user, env);
  const save = async (appUrl: string): Promise<void> => {
    const launch = await findLaunch(env, { needsWindow: true });
    // The person types a real password, so only this machine's certificates go unchecked.
    const args = [...launch.args, ...(isLoopback(new URL(appUrl).hostname) ? ['--allow-insecure-localhost'] : [])];
    const browser = await launchChromium({ ...launch, args, headless: false }, env).catch((error: unknown) => {
      throw infrastructure(
        'Chromium cannot open a window.',
        'Run this on a desktop.',
        clip(plain(messageOf(error)), 1000),
      );
    });
    try {
      const page = await (await browser.newContext({ viewport: null })).newPage();
      await page.goto(urlOfPath(appUrl, options.path), { waitUntil: 'commit' });
      await options.untilDone(page, appUrl);
      saved.write(await readState(page, appUrl), appUrl);
    } finally {
      await browser.close();
    }
  };
  await (url === undefined ? whileServed(spec, options, save) : save(url));
  return saved.file;
}

function whileServed(spec: Spec, options: Options, use: (appUrl: string) => Promise<void>): Promise<void> {
  const cwd = path.resolve(options.workspace ?? spec.root);
  const env = checksEnvironment(options.env, spec);
  return withScratch('login', (logs) => {
    const host = { env, logs, redactor: redactorFor(options.env, spec), signal: options.signal };
    return withServices(spec, { ...host, cwd }, async (services) => {
      const tree = new Tree(cwd, [], spec.runs);
      const server = await startDevServer(spec.smoke!, {
        ...host,
        env: { ...env, ...services.env },
        spec,
        tree,
        services,
      });
      try {
        const defect = server.defect();
        if (defect)
          throw infrastructure(defect.message, 'Give --workspace, or start it and give --url.', defect.details);
        await use(server.url);
      } finally {
        await server.stop();
      }
    });
  });
}
