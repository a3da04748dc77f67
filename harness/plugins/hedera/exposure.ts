// How the app and the judge get to use the test signer.
import { z } from 'zod';
import type { Assertion } from '../../spec/schemas/contract.js';
import type { Environment } from '../../system/environment.js';
import type { JudgeTool, Wallet } from '../../tiers/provisions.js';
import type { Chain } from './chain.js';
import { describeExpectation } from './expectations.js';
import { prove } from './proof.js';

export function walletOf(chain: Chain): Wallet {
  const { signer, settings, network } = chain;
  const browserKey = settings.expose.browserLocalStorageKey;
  return {
    key: signer.privateKey,
    serverVariables: exposedVariables(chain),
    templateValues: {
      browserKey,
      signerAccountId: signer.accountId,
      signerEvmAddress: signer.record.evmAddress,
      signerPrivateKey: '(not shown: the browser holds it already, so do not set it)',
      signerNetwork: network.name,
    },
    isShownIn: (text) => text.toLowerCase().includes(signer.record.key),
    async handTo(appUrl): ReturnType<Wallet['handTo']> {
      await chain.topUp();
      const localStorage = [{ name: browserKey, value: signer.privateKey }];
      return { cookies: [], origins: [{ origin: new URL(appUrl).origin, localStorage }] };
    },
    describe: (assertion) => describeSigner(chain, assertion),
    confirms: async (assertion, period) => (await prove(chain, assertion, period)).result.passed,
  };
}

function exposedVariables({ settings, signer }: Chain): Environment {
  return Object.fromEntries(settings.expose.envVars.map((name) => [name, signer.privateKey]));
}

export function deployVariables(chain: Chain): Environment {
  const { accountId, record, privateKey } = chain.signer;
  return {
    ...exposedVariables(chain),
    HARNESS_SIGNER_ACCOUNT_ID: accountId,
    HARNESS_SIGNER_EVM_ADDRESS: record.evmAddress,
    HARNESS_SIGNER_PRIVATE_KEY: privateKey,
  };
}

export function mirrorTool(chain: Chain): JudgeTool<{ route: z.ZodString }> {
  const route = z
    .string()
    .regex(/^(\/[\w-][\w.@-]*)+(\?[\w.:=&@-]*)?$/)
    .describe('What follows /api/v1, such as /transactions?account.id=0.0.5 or /topics/0.0.7/messages');
  return {
    name: 'mirror_get',
    description: "Read the Hedera mirror node's REST API, once it has caught up.",
    input: { route },
    async call(args): ReturnType<JudgeTool['call']> {
      await chain.catchUp();
      const { status, text } = await chain.mirror.request(args.route.replace(/^\/api\/v1/, ''));
      return { text: `HTTP ${status}\n${text}`, isError: status !== 200 };
    },
  };
}

/** What the judge is told of the signer: all but its key. */
function describeSigner({ signer, network, settings }: Chain, assertion: Assertion): string {
  const wallet = `Test signer: the browser already holds a funded burner wallet (account ${signer.accountId}, address ${signer.record.evmAddress}, network ${network.name}) in localStorage under "${settings.expose.browserLocalStorageKey}". If the app asks which wallet to connect, choose that one.`;
  if (!assertion.executableWithTestSigner || settings.sendsNothing.includes(assertion.id)) return wallet;
  return `${wallet}
Carry the transaction out, and let the app finish before your verdict: a mirror node lags by up to 15 s, so use browser_wait_for. mirror_get reads the ledger. The harness will look there itself for ${describeExpectation(assertion.ledger)}, made after your last start_assertion.`;
}
