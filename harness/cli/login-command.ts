import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Page } from '@playwright/test';
import { isOnApp } from '../browser/addresses.js';
import { logInByHand } from '../operations/login.js';
import { loadSpec } from '../spec/load.js';
import { badSpec } from '../spec/parse/problems.js';
import { usageError } from '../system/abort.js';
import type { Flags, login as command } from './commands.js';
import { specOrRecipe } from './default-spec.js';
import { cancelOnSignals } from './signals.js';

export async function loginCommand(
  user: string,
  named: string | undefined,
  flags: Flags<typeof command>,
): Promise<number> {
  const { spec, problems } = loadSpec(specOrRecipe(named));
  if (!spec || problems.length > 0) throw badSpec(problems);
  const login = spec.users?.[user]?.login;
  if (!login || !('saved' in login))
    throw usageError(`The spec has no user "${user}" with a saved login. Give that user "login: { saved: true }".`);
  if (flags.url !== undefined && !/^https?:\/\/\w/.test(flags.url))
    throw usageError('--url takes an address such as http://localhost:3000.');

  const signal = cancelOnSignals();
  const terminal = createInterface({ input: process.stdin, terminal: false });
  const lines = terminal[Symbol.asyncIterator]();
  const interrupted = once(signal, 'abort').then(() => Promise.reject(signal.reason));
  const untilDone = async (page: Page, appUrl: string): Promise<void> => {
    console.log(`Log in as "${user}" in the browser. Then press Enter here, and leave the browser open.`);
    for (;;) {
      const { done } = await Promise.race([lines.next(), interrupted]);
      if (done || page.isClosed()) throw usageError('The input or the browser was closed, so nothing was saved.');
      if (isOnApp(page.url(), appUrl)) return;
      console.log('The browser is not back on the app yet. Press Enter once it is.');
    }
  };
  interrupted.catch(() => {});
  const options = { ...flags, path: login.path, env: process.env, signal, untilDone };
  const file = await logInByHand(spec, user, options).finally(() => terminal.close());
  console.log(`Saved in ${file}. Whoever has that file can act as this user.`);
  return 0;
}
