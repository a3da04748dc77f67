import type { LedgerExpectation } from '../../spec/schemas/ledger.js';
import { isPaidBy, statusOf, type SignerAction } from './activity.js';
import { tinybars } from './units.js';

type Movement = NonNullable<LedgerExpectation['hbarTransfer']>;
type Transfer = { account?: string | null; amount: number };

interface Requirement {
  description: string;
  isMetBy(action: SignerAction, signer: string): boolean;
}

/** In words, for the agent and the judge. */
export function describeExpectation(expectation: LedgerExpectation | undefined): string {
  return requirementsOf(expectation)
    .map(({ description }) => description)
    .join(', and ');
}

/** The descriptions of what no successful transaction has met. */
export function unmet(expectation: LedgerExpectation | undefined, actions: SignerAction[], signer: string): string[] {
  const successful = actions.filter((action) => statusOf(action) === 'SUCCESS');
  return requirementsOf(expectation)
    .filter((requirement) => !successful.some((action) => requirement.isMetBy(action, signer)))
    .map(({ description }) => description);
}

function requirementsOf(expectation: LedgerExpectation = {}): Requirement[] {
  const { transactionType, topicMessage, hbarTransfer, tokenTransfer, contractResult } = expectation;
  const stated = [
    transactionType && ofType(transactionType),
    topicMessage && withMessage(topicMessage),
    hbarTransfer && movingHbar(hbarTransfer),
    tokenTransfer && movingToken(tokenTransfer),
    contractResult && callingContract(contractResult),
  ].filter((requirement) => typeof requirement === 'object');
  return stated.length > 0 ? stated : [{ description: 'a successful transaction', isMetBy: () => true }];
}

function words(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}

function matchesIfStated(pattern: string | undefined, text: string): boolean {
  return pattern === undefined || new RegExp(pattern).test(text);
}

function ofType(type: string): Requirement {
  return {
    description: `a ${type} transaction`,
    isMetBy: ({ transaction, children }) => [transaction, ...children].some(({ name }) => name === type),
  };
}

function withMessage({ topicId, matches }: NonNullable<LedgerExpectation['topicMessage']>): Requirement {
  return {
    description: words('a topic message', topicId && `on ${topicId}`, matches && `that matches /${matches}/`),
    isMetBy: ({ transaction, message }) =>
      message !== undefined && (!topicId || transaction.entity_id === topicId) && matchesIfStated(matches, message),
  };
}

function describeMovement({ to, amount, atLeast }: Movement, unit: string): string {
  const size = [amount && `${amount}`, atLeast && `at least ${atLeast}`].filter(Boolean).join(' and ');
  return words('a transfer of', size, unit, to && `to ${to}`);
}

function netOf(transfers: Transfer[], accountId: string): number {
  return transfers.reduce((sum, { account, amount }) => sum + (account === accountId ? amount : 0), 0);
}

/** The recipient is credited with no more than the signer gave: the rest came from others. */
function isMoved(
  { to, amount, atLeast }: Movement,
  given: number,
  transfers: Transfer[],
  scale: (value: number) => number,
): boolean {
  const moved = to ? Math.min(given, netOf(transfers, to)) : given;
  return moved > 0 && (!amount || moved === scale(amount)) && (!atLeast || moved >= scale(atLeast));
}

function movingHbar(movement: Movement): Requirement {
  return {
    description: describeMovement(movement, 'HBAR'),
    isMetBy({ transaction, children, contractResult }, signer): boolean {
      // Fees and gas leave the signer too, and do not count as a transfer.
      const fee = isPaidBy(transaction, signer) ? transaction.charged_tx_fee : 0;
      const transfers = [transaction, ...children].flatMap((part) => part.transfers);
      const lost = -netOf(transfers, signer);
      // A call's value may come straight back. Through the relay the signer's share of the fee is not itemised, so a
      // loss short of the value counts only for what exceeds the whole fee.
      const value = contractResult?.amount ?? 0;
      const ofCall = lost - fee >= value ? value : lost - transaction.charged_tx_fee;
      const given = contractResult ? ofCall : lost - fee;
      return isMoved(movement, given, transfers, tinybars);
    },
  };
}

function movingToken({ tokenId, ...movement }: NonNullable<LedgerExpectation['tokenTransfer']>): Requirement {
  return {
    description: describeMovement(movement, `units of ${tokenId ? `the token ${tokenId}` : 'a token'}`),
    isMetBy({ transaction, children }, signer): boolean {
      const all = [transaction, ...children].flatMap((part) => part.token_transfers);
      return (tokenId ? [tokenId] : all.map(({ token_id }) => token_id)).some((token) => {
        const transfers = all.filter(({ token_id }) => token_id === token);
        // A burn also debits the signer, but credits nobody.
        const isReceived = transfers.some(({ amount }) => amount > 0);
        return isReceived && isMoved(movement, -netOf(transfers, signer), transfers, Number);
      });
    },
  };
}

function callingContract(expectation: NonNullable<LedgerExpectation['contractResult']>): Requirement {
  const { contractId, selector, matches } = expectation;
  return {
    description: words(
      'a contract call',
      contractId && `to ${contractId}`,
      selector && `of the function ${selector}`,
      matches && `whose result matches /${matches}/`,
    ),
    isMetBy({ contractResult: result }): boolean {
      const data = result?.function_parameters?.toLowerCase() ?? '';
      // The relay reports a plain transfer as a contract result too, with no call data.
      if (!result || data.length <= '0x'.length) return false;
      return (
        (!contractId || result.contract_id === contractId) &&
        data.startsWith(selector ?? '') &&
        matchesIfStated(matches, result.call_result ?? '')
      );
    },
  };
}
