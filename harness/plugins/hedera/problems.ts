import { problemAt, type Problem } from '../../spec/parse/problems.js';
import { hasJudge } from '../../spec/resources/recordings.js';
import { sourceOfKey, type Spec } from '../../spec/spec.js';
import { chainOf } from './settings.js';

export function problems(spec: Spec): Problem[] {
  return [...uncheckedLedger(spec), ...unknownExemptions(spec), ...walletWithoutChain(spec)];
}

function uncheckedLedger(spec: Spec): Problem[] {
  return (spec.contract?.assertions ?? []).flatMap(({ id, ledger, executableWithTestSigner, source }) => {
    const problem = (lack: string, remedy: string): Problem =>
      problemAt(source, `${id} has "ledger", but ${lack}.`, remedy);
    if (!ledger) return [];
    if (!executableWithTestSigner)
      return problem('is not "executableWithTestSigner"', 'Set that to true, or remove "ledger".');
    if (chainOf(spec)?.sendsNothing.includes(id)) return problem('is in "sendsNothing"', 'Remove one of the two.');
    const remedy = 'Enable it; "network: simulated" needs no account.';
    return hasJudge(spec) && !chainOf(spec) ? problem('"chainValidation" is not enabled', remedy) : [];
  });
}

function walletWithoutChain(spec: Spec): Problem[] {
  if (!spec.smoke?.defaults.requiresWallet || chainOf(spec)) return [];
  const message = '"requiresWallet" needs the test signer, and "chainValidation" is not enabled.';
  return [{ ...spec.smoke.source, message, remedy: 'Enable it, or set "requiresWallet" to false.' }];
}

function unknownExemptions(spec: Spec): Problem[] {
  const signed = spec.contract?.assertions
    .filter(({ executableWithTestSigner }) => executableWithTestSigner)
    .map(({ id }) => id);
  return (chainOf(spec)?.sendsNothing ?? [])
    .filter((id) => !signed?.includes(id))
    .map((id) => `"sendsNothing" has "${id}", which is not an assertion with "executableWithTestSigner".`)
    .map((message) => problemAt(sourceOfKey(spec, 'chainValidation'), message, 'Correct the id, or remove it.'));
}
