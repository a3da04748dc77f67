import { readdirSync, readFileSync, rmSync, writeFileSync, existsSync } from 'node:fs';
import path from 'node:path';
import type { Smoke } from '../../spec/schemas/smoke.js';
import type { Environment } from '../../system/environment.js';
import type { Redactor } from '../../system/redactor.js';
import type { Chain } from './chain.js';

/** Playwright's `storageState`, which is in place before a page's first script. */
export interface Wallet {
  cookies: [];
  origins: { origin: string; localStorage: { name: string; value: string }[] }[];
}

export function walletFor({ settings, signer }: Chain, appUrl: string): Wallet {
  const localStorage = [{ name: settings.expose.browserLocalStorageKey, value: signer.privateKey }];
  return { cookies: [], origins: [{ origin: new URL(appUrl).origin, localStorage }] };
}

/** For Tier 2. A trace holds a page's storage and every response, so there is none while the app has the key. */
export function allowedArtifacts(chain: Chain | undefined, { artifacts, defaults }: Smoke): Smoke['artifacts'] {
  const hasKey = chain && (defaults.requiresWallet || chain.settings.expose.envVars.length > 0);
  return hasKey ? { ...artifacts, traces: false } : artifacts;
}

/** For the app's server. */
export function exposedVariables(chain: Chain | undefined): Environment {
  return Object.fromEntries(chain?.settings.expose.envVars.map((name) => [name, chain.signer.privateKey]) ?? []);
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

export function showsKey({ signer }: Chain, text: string): boolean {
  return text.toLowerCase().includes(signer.record.key);
}

/** Playwright writes a page's console and text to files by itself, and an app may have put the key in either. */
export function scrubLogs(chain: Chain, folder: string, redactor: Redactor): void {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  const files = names.map((name) => path.join(folder, name));
  for (const file of files.filter((name) => /\.(log|md|txt|ya?ml|json)$/.test(name))) {
    const text = readFileSync(file, 'utf8');
    if (!showsKey(chain, text)) continue;
    writeFileSync(file, redactor.redact(text));
    if (path.basename(file) !== 'error-context.md') continue;
    // That file is the page's text at a failure, so the screenshots beside it show the key too.
    for (const image of files.filter((name) => name.endsWith('.png') && path.dirname(name) === path.dirname(file)))
      rmSync(image, { force: true });
  }
}
