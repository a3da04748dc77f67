import { hasJudge } from '../../spec/resources/recordings.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import type { Spec } from '../../spec/spec.js';
import type { ChainValidation } from './schemas/chain.js';
import type { LedgerExpectation } from './schemas/ledger.js';

declare module '../../spec/schemas/spec.js' {
  interface SpecFile {
    chainValidation?: ChainValidation;
  }
}

declare module '../../spec/schemas/contract.js' {
  interface PluginAssertionKeys {
    ledger?: LedgerExpectation;
  }
}

/** The spec's Tier 3.5, if it is on. */
export function chainOf({ chainValidation }: Spec): ChainValidation | undefined {
  return chainValidation?.enabled ? chainValidation : undefined;
}

/** The assertions that must leave a transaction on the ledger. */
export function signedAssertions(spec: Spec): Assertion[] {
  const graded = chainOf(spec) && hasJudge(spec) ? (spec.contract?.assertions ?? []) : [];
  return graded.filter(
    ({ id, executableWithTestSigner }) => executableWithTestSigner && !chainOf(spec)?.sendsNothing.includes(id),
  );
}
