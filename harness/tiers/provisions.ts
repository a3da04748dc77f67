import type { z } from 'zod';
import type { StorageState } from '../browser/session.js';
import type { AssertionResult } from '../model/results.js';
import type { Assertion } from '../spec/schemas/contract.js';
import type { Smoke } from '../spec/schemas/smoke.js';
import type { Spec } from '../spec/spec.js';
import type { Environment } from '../system/environment.js';

/** What a plugin that is set up gives to the checks. */
export interface Provisions {
  /** For every command and server. */
  variables?: Environment;
  judgeTools?: JudgeTool[];
  wallet?: Wallet;
  /** A sentence is added whenever the app asks a stand-in for what only the real thing has. The verdict then needs a person. */
  unsupported?: readonly string[];
  /** Called when a check of this tier has failed. It throws if what the plugin provides is at fault, and not the app. */
  requireHealthy?(tier: string): Promise<void>;
}

export interface JudgeTool<Input extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  description: string;
  input: Input;
  call(args: z.output<z.ZodObject<Input>>): Promise<{ text: string; isError?: boolean }>;
}

/** A funded key with which the app acts outside itself. No picture, trace, log or commit may hold it. */
export interface Wallet {
  key: string;
  /** The variables in which the app's server gets it. */
  serverVariables: Environment;
  /** For a recipe's own prompt to the judge. */
  templateValues: Record<string, string>;
  isShownIn(text: string): boolean;
  /** Tops it up, and gives the storage in which a page finds it. */
  handTo(appUrl: string): Promise<StorageState>;
  /** What the judge is told of it. */
  describe(assertion: Assertion): string;
  /** Whether it did what the assertion asks while that was checked. */
  confirms(assertion: Assertion, period: Pick<AssertionResult, 'startedAt' | 'endedAt'>): Promise<boolean>;
}

/** Any other assertion is seen as a visitor with no wallet would see it. */
export function wantsWallet({ smoke }: Spec, { executableWithTestSigner }: Assertion): boolean {
  return executableWithTestSigner || smoke?.defaults.requiresWallet === true;
}

export function walletFor({ spec, wallet }: { spec: Spec; wallet?: Wallet }, assertion: Assertion): Wallet | undefined {
  return wantsWallet(spec, assertion) ? wallet : undefined;
}

/** For Tier 2. A trace holds a page's storage and every response, so there is none while the app has the key. */
export function allowedArtifacts(wallet: Wallet | undefined, { artifacts, defaults }: Smoke): Smoke['artifacts'] {
  const hasKey = wallet && (defaults.requiresWallet || Object.keys(wallet.serverVariables).length > 0);
  return hasKey ? { ...artifacts, traces: false } : artifacts;
}
