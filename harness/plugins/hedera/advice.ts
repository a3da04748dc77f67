// What the agent and the user are told about the chain.
import type { Spec } from '../../spec/spec.js';
import { chainOf, signedAssertions } from './settings.js';

export function rules(spec: Spec): string[] {
  const chain = chainOf(spec);
  if (!chain) return [];
  const { network, expose, deploy } = chain;
  const node =
    network === 'testnet' ? [] : ['HARNESS_HEDERA_NODE', 'HARNESS_HEDERA_GRPC_WEB', 'HARNESS_HEDERA_NODE_ACCOUNT_ID'];
  return [
    `Hedera network, for the checks only: ${network}`,
    `The checks give its addresses in: ${['HARNESS_HEDERA_MIRROR_URL', ...node, 'HARNESS_HEDERA_RELAY_URL'].join(', ')}`,
    `A funded test signer's ECDSA key will be in localStorage under: ${expose.browserLocalStorageKey}`,
    expose.envVars.length > 0 && `The server and deploy commands get that key in: ${expose.envVars.join(', ')}`,
    deploy.commands.length > 0 &&
      'Deploy commands get: HARNESS_SIGNER_ACCOUNT_ID, HARNESS_SIGNER_EVM_ADDRESS, HARNESS_SIGNER_PRIVATE_KEY',
  ].filter((rule) => typeof rule === 'string');
}

export function caveats(whole: Spec, part: Spec, isJudged: boolean): string[] {
  const unstated = (isJudged ? signedAssertions(part) : []).filter(({ ledger }) => !ledger).map(({ id }) => id);
  return [
    chainOf(whole) && !chainOf(part) && 'The chain is not checked: the app gets no network and no test signer.',
    isJudged &&
      !chainOf(whole) &&
      whole.contract?.assertions.some((assertion) => assertion.executableWithTestSigner) &&
      '"chainValidation" is off, so no "executableWithTestSigner" assertion is checked on a ledger.',
    unstated.length > 0 &&
      `Each of ${unstated.join(', ')} must leave a transaction on the ledger. List one that only connects or reads in "chainValidation.sendsNothing".`,
    chainOf(part)?.network === 'simulated' &&
      'The ledger is a simulated stand-in. Nothing was checked on a real Hedera network.',
  ].filter((caveat) => typeof caveat === 'string');
}
