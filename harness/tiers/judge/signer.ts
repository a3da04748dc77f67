import type { Page } from '@playwright/test';
import { z } from 'zod';
import type { Assertion } from '../../spec/schemas/contract.js';
import type { Chain } from '../chain/chain.js';
import { describeExpectation } from '../chain/expectations.js';
import { showsKey } from '../chain/exposure.js';
import { STEP_TIMEOUT_MS } from './steps.js';
import { say, tool, type Tool } from './tool.js';

/** What the judge is told of the signer: all but its key. */
export function describeSigner({ signer, network, settings }: Chain, assertion: Assertion): string {
  const wallet = `Test signer: the browser already holds a funded burner wallet (account ${signer.accountId}, address ${signer.record.evmAddress}, network ${network.name}) in localStorage under "${settings.expose.browserLocalStorageKey}". If the app asks which wallet to connect, choose that one.`;
  if (!assertion.executableWithTestSigner || settings.sendsNothing.includes(assertion.id)) return wallet;
  return `${wallet}
Carry the transaction out, and let the app finish before your verdict: a mirror node lags by up to 15 s, so use browser_wait_for. mirror_get reads the ledger. The harness will look there itself for ${describeExpectation(assertion.ledger)}, made after your last start_assertion.`;
}

export function mirrorTool(chain: Chain): Tool {
  const route = z
    .string()
    .regex(/^(\/[\w-][\w.@-]*)+(\?[\w.:=&@-]*)?$/)
    .describe('What follows /api/v1, such as /transactions?account.id=0.0.5 or /topics/0.0.7/messages');
  return tool(
    'mirror_get',
    "Read the Hedera mirror node's REST API, once it has caught up.",
    { route },
    async (args) => {
      await chain.catchUp();
      const { status, text } = await chain.mirror.request(args.route.replace(/^\/api\/v1/, ''));
      return say(`HTTP ${status}\n${text}`, status !== 200);
    },
  );
}

/** A picture cannot be masked, so none is taken of a page that shows the key, or that cannot be read. */
export async function mayPhotograph(page: Page, chain: Chain | undefined): Promise<boolean> {
  if (!chain) return true;
  const text = await page
    .locator(':root')
    .ariaSnapshot({ timeout: STEP_TIMEOUT_MS })
    .catch(() => undefined);
  return text !== undefined && !showsKey(chain, text);
}
