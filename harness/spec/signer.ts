import type { Cost } from '../model/check.js';
import { hasJudge } from './resources/recordings.js';
import type { ChainValidation } from './schemas/chain.js';
import type { Assertion } from './schemas/contract.js';
import type { Spec } from './spec.js';

/** The spec's Tier 3.5, if it is on. */
export function chainOf({ chainValidation }: Pick<Spec, 'chainValidation'>): ChainValidation | undefined {
  return chainValidation?.enabled ? chainValidation : undefined;
}

export function usesRealNetwork(spec: Spec): boolean {
  return (chainOf(spec)?.network ?? 'simulated') !== 'simulated';
}

/** Only testnet's HBAR is worth anything. */
export function costOfSigning(spec: Spec): Cost | undefined {
  return chainOf(spec)?.network === 'testnet' ? 'funds' : undefined;
}

/** The assertions that must leave a transaction on the ledger. */
export function signedAssertions(spec: Spec): Assertion[] {
  const graded = chainOf(spec) && hasJudge(spec) ? (spec.contract?.assertions ?? []) : [];
  return graded.filter(
    ({ id, executableWithTestSigner }) => executableWithTestSigner && !chainOf(spec)?.sendsNothing.includes(id),
  );
}

/** Any other assertion is seen as a visitor with no wallet would see it. */
export function getsWallet(spec: Spec, { executableWithTestSigner }: Assertion): boolean {
  return chainOf(spec) !== undefined && (executableWithTestSigner || spec.smoke?.defaults.requiresWallet === true);
}
