import type { LedgerExpectation } from './schemas/ledger.js';
import { ethersAbi } from './ethers-abi.js';
import { bestEffort } from '../../system/errors.js';
import { statusOf, whyIneffective, type SignerAction } from './activity.js';
import type { TokenTransfer } from './contract-calls.js';
import { feesOf, isFeeAccount, least, netOf } from './fees.js';
import { tinybars } from './units.js';

type Movement = Pick<NonNullable<LedgerExpectation['tokenTransfer']>, 'to' | 'amount' | 'atLeast'>;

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
  const { transactionType, topicMessage, hbarTransfer, tokenTransfer, contractResult, contractEvent } = expectation;
  const stated = [
    transactionType && ofType(transactionType),
    topicMessage && withMessage(topicMessage),
    hbarTransfer && movingHbar(hbarTransfer),
    tokenTransfer && movingToken(tokenTransfer),
    contractResult && callingContract(contractResult),
    contractEvent && emitting(contractEvent),
  ].filter((requirement) => typeof requirement === 'object');
  return stated.length > 0
    ? stated
    : [{ description: 'a successful transaction', isMetBy: (action) => !whyIneffective(action) }];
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
    isMetBy: ({ transaction, children, call }) =>
      call?.type === type || [transaction, ...children].some(({ name }) => name === type),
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

/** The recipient is credited with no more than the signer gave: the rest came from others. */
function isMoved(
  { to, amount, atLeast }: Movement,
  given: bigint,
  transfers: TokenTransfer[],
  scale: (value: number | string) => bigint,
): boolean {
  const moved = to ? least(given, netOf(transfers, to)) : given;
  return moved > 0n && (!amount || moved === scale(amount)) && (!atLeast || moved >= scale(atLeast));
}

function creditedToOthers(transfers: TokenTransfer[], signer: string): bigint {
  return transfers
    .filter(({ account, amount }) => amount > 0n && account !== signer && !isFeeAccount(account))
    .reduce((sum, { amount }) => sum + amount, 0n);
}

function movingHbar(movement: Movement): Requirement {
  return {
    description: describeMovement(movement, 'HBAR'),
    isMetBy({ transaction, children, contractResult }, signer): boolean {
      const transfers = [transaction, ...children].flatMap((part) => part.transfers);
      const lost = -netOf(transfers, signer) - feesOf(signer, transaction, children, Boolean(contractResult));
      // Some or all of a call's value may come straight back.
      const given = contractResult ? least(lost, contractResult.amount ?? 0n) : lost;
      // Such an account is credited by every transaction, so it got only what nobody else did.
      const elsewhere = isFeeAccount(movement.to) ? creditedToOthers(transfers, signer) : 0n;
      return isMoved(movement, given - elsewhere, transfers, (hbar) => tinybars(Number(hbar)));
    },
  };
}

/** By way of its digits, since 1e23 as a double is not that number. */
function wholeUnits(amount: number | string): bigint {
  return BigInt(typeof amount === 'string' ? amount : amount.toLocaleString('en', { useGrouping: false }));
}

function movingToken({ tokenId, ...movement }: NonNullable<LedgerExpectation['tokenTransfer']>): Requirement {
  return {
    description: describeMovement(movement, `units of ${tokenId ? `the token ${tokenId}` : 'a token'}`),
    isMetBy({ transaction, children, call }, signer): boolean {
      const native = [transaction, ...children].flatMap((part) => part.token_transfers);
      // A token of the ledger emits the event too.
      const erc20 = call?.erc20Transfers.filter((event) => !native.some(({ token_id }) => token_id === event.token_id));
      const all = [...native, ...(erc20 ?? [])];
      return (tokenId ? [tokenId] : all.map(({ token_id }) => token_id)).some((token) => {
        const transfers = all.filter(({ token_id }) => token_id === token);
        // A burn also debits the signer, but credits nobody.
        const received = transfers.reduce(
          (sum, { account, amount }) => sum + (amount > 0n && account !== signer ? amount : 0n),
          0n,
        );
        return isMoved(movement, least(-netOf(transfers, signer), received), transfers, wholeUnits);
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
    isMetBy({ contractResult: result, call }): boolean {
      const data = result?.function_parameters?.toLowerCase() ?? '';
      // A plain transfer and a deployment are contract results too.
      if (!result || call?.type !== 'CONTRACTCALL' || data.length <= '0x'.length) return false;
      return (
        (!contractId || result.contract_id === contractId) &&
        data.startsWith(selector ?? '') &&
        matchesIfStated(matches, result.call_result ?? '')
      );
    },
  };
}

function emitting({ signature, contractId, args = {} }: NonNullable<LedgerExpectation['contractEvent']>): Requirement {
  const wanted = Object.entries(args);
  return {
    description: words(
      `the event ${signature}`,
      contractId && `from ${contractId}`,
      wanted.map(([name, value], index) => `${index === 0 ? 'with' : 'and'} ${name} = ${value}`).join(' '),
    ),
    isMetBy({ call }): boolean {
      const abi = new (ethersAbi().Interface)([`event ${signature}`]);
      const sameText = (found: unknown, value: string): boolean =>
        /^0x[\da-f]*$/i.test(value) ? String(found).toLowerCase() === value.toLowerCase() : String(found) === value;
      return (call?.logs ?? []).some(({ contract_id: emitter, topics, data }) => {
        const event = bestEffort(() => abi.parseLog({ topics, data: data ?? '0x' }));
        if (!event || (contractId && emitter !== contractId)) return false;
        return wanted.every(([name, value]) =>
          sameText(
            bestEffort(() => event.args.getValue(name)),
            value,
          ),
        );
      });
    },
  };
}
