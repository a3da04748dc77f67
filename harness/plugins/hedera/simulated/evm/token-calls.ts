import { id as keccakOfText } from 'ethers/hash';
import { ZeroAddress } from 'ethers/constants';
import { toBeHex, zeroPadValue } from 'ethers/utils';
import { TRANSFER_TOPIC } from '../../solidity.js';
import { longZeroAddress } from '../../units.js';
import { cryptoApproveAllowance, cryptoDeleteAllowance } from '../allowances.js';
import { LIMITS } from '../limits.js';
import type { Operation } from '../operation.js';
import type { PendingTransaction } from '../pending.js';
import { DOLLARS, inGas, SURCHARGE } from '../prices.js';
import { addressOf, attempt, ensure, type Account, type Effect, type Log, type State } from '../state.js';
import { cryptoTransfer, type TokenList } from '../transfers.js';
import type { Wire } from '../wire.js';
import { Revert } from './system-contracts.js';

const APPROVAL_TOPIC = keccakOfText('Approval(address,address,uint256)');
const APPROVAL_FOR_ALL_TOPIC = keccakOfText('ApprovalForAll(address,address,bool)');

// What the token service and a token's own address share: both run the ledger's operations, as child transactions.
export interface TokenCall {
  wire: Wire;
  state: State;
  pending: PendingTransaction;
  caller: Account | undefined;
  /** The key of the account that sent the transaction. */
  originKey: string | undefined;
  /** In tinybars. */
  value: bigint;
  /** What the call has used so far. */
  gas: bigint;
  /** Takes a fee from the caller. */
  charge(tinybars: bigint): void;
}

export interface Dispatched {
  status: string;
  code: number;
  effect?: Effect;
  logs: Log[];
}

/** The ledger's name for an address. The number of an account that has an address of its own stands for no account. */
export function nameOf(address: string, { state }: TokenCall): string {
  const place = address.toLowerCase();
  const account = state.find(place);
  if (!account) return place;
  return addressOf(account) === place ? account.id : ZeroAddress;
}

export function tokenIdAt(address: string, { state }: TokenCall): string {
  return state.findToken(address.toLowerCase())?.id ?? address;
}

export function addressOfId(id: string | undefined, { state }: TokenCall): string {
  return id ? addressOf(state.accounts.get(id)!) : ZeroAddress;
}

/** Only the caller's own key counts as having signed: a contract cannot act with the signature of the wallet that called it. */
export function dispatch<Body>(
  operation: Operation<Body>,
  body: Body,
  call: TokenCall,
  alsoSigned?: string,
): Dispatched {
  const { wire, state, pending, caller } = call;
  const [undo, known] = [state.snapshot(), state.accounts.size];
  const { status, value: effect } = attempt(() =>
    operation.apply(body, {
      sdk: wire.sdk,
      state,
      payer: caller?.id ?? '',
      at: pending.at,
      spendable: (account, token) => state.balance(account, token),
      requireSignature: (key) =>
        ensure(key && [caller?.key, alsoSigned].includes(key), 'INVALID_FULL_PREFIX_SIGNATURE_FOR_PRECOMPILE'),
      recipient: (name) => pending.recipient(name),
    }),
  );
  if (!effect) undo();
  const extras = DOLLARS.association * (effect?.associations ?? 0) + DOLLARS.account * (state.accounts.size - known);
  call.gas += inGas(SURCHARGE * (operation.price(body) + extras));
  pending.addChild(operation.name, status, effect);
  return { status, code: wire.proto.ResponseCodeEnum[status]!, effect, logs: effect ? logsOf(effect, call) : [] };
}

/** The events of ERC-20 and ERC-721. */
function logsOf({ movements = [], nfts = [], allowances = [] }: Effect, call: TokenCall): Log[] {
  const party = (id: string | undefined): string => zeroPadValue(addressOfId(id, call), 32);
  const log = (token: string, topics: string[], data = '0x'): Log => ({
    address: longZeroAddress(token),
    topics,
    data,
  });
  const isTransfer = movements.length > 1;
  const ofAmounts = (isTransfer ? movements : []).flatMap(({ account, amount, token = '' }) => {
    const sender = movements.find((movement) => movement.token === token && movement.amount < 0n);
    return amount > 0n ? log(token, [TRANSFER_TOPIC, party(sender?.account), party(account)], toBeHex(amount, 32)) : [];
  });
  const ofNfts = nfts.flatMap(({ token, from, owner, spender, serial }) => {
    const [topic, other] = from === owner ? [APPROVAL_TOPIC, spender] : [TRANSFER_TOPIC, owner];
    return from && owner ? log(token, [topic, party(from), party(other), toBeHex(serial, 32)]) : [];
  });
  const ofGrants = (isTransfer ? [] : allowances).map(({ token = '', owner, spender, amount }) => {
    const topic = call.state.tokens.get(token)?.isNft ? APPROVAL_FOR_ALL_TOPIC : APPROVAL_TOPIC;
    return log(token, [topic, party(owner), party(spender)], toBeHex(amount, 32));
  });
  return [...ofAmounts, ...ofNfts, ...ofGrants];
}

export interface Transfers {
  token: string;
  amounts?: [address: string, amount: bigint, isApproval?: boolean][];
  nfts?: [from: string, to: string, serial: bigint, isApproval?: boolean][];
}

/** Without the sender's key, Hedera tries an allowance. */
export function transferTokens(lists: Transfers[], call: TokenCall): Dispatched {
  const isOthers = (address: string): boolean => call.state.find(nameOf(address, call))?.key !== call.caller?.key;
  const tokenTransfers = lists.map(({ token, amounts = [], nfts = [] }): TokenList => ({
    token: tokenIdAt(token, call),
    transfers: amounts.map(([address, amount, isApproval]) => ({
      accountID: nameOf(address, call),
      amount,
      isApproval: amount < 0n && (isApproval || isOthers(address)),
    })),
    nftTransfers: nfts.map(([from, to, serialNumber, isApproval]) => ({
      senderAccountID: nameOf(from, call),
      receiverAccountID: nameOf(to, call),
      serialNumber,
      isApproval: isApproval || isOthers(from),
    })),
  }));
  return dispatch(cryptoTransfer, { tokenTransfers }, call);
}

export function transferAmount(
  [token, from, to, amount]: [string, string, string, bigint],
  call: TokenCall,
  isApproval = false,
): Dispatched {
  if (amount < 0n || amount > LIMITS.amount) throw new Revert('INVALID_TRANSACTION_BODY');
  const amounts: Transfers['amounts'] = [
    [from, -amount, isApproval],
    [to, amount],
  ];
  return transferTokens([{ token, amounts }], call);
}

const NO_GRANTS = { cryptoAllowances: [], tokenAllowances: [], nftAllowances: [] };

export function approveAmount(token: string, spender: string, amount: bigint, call: TokenCall): Dispatched {
  if (amount > LIMITS.amount) throw new Revert('An allowance must fit in an int64');
  const tokenAllowances = [{ tokenId: tokenIdAt(token, call), spender: nameOf(spender, call), amount }];
  return dispatch(cryptoApproveAllowance, { ...NO_GRANTS, tokenAllowances }, call);
}

export function approveNft(token: string, spender: string, serial: bigint, call: TokenCall): Dispatched {
  const tokenId = tokenIdAt(token, call);
  const grant = { tokenId, owner: call.state.nft(tokenId, serial)?.owner, serialNumbers: [serial] };
  if (spender === ZeroAddress) return dispatch(cryptoDeleteAllowance, { nftAllowances: [grant] }, call);
  const nftAllowances = [{ ...grant, spender: nameOf(spender, call), delegatingSpender: call.caller?.id }];
  return dispatch(cryptoApproveAllowance, { ...NO_GRANTS, nftAllowances }, call);
}

export function approveAll(token: string, spender: string, value: boolean, call: TokenCall): Dispatched {
  const grant = { tokenId: tokenIdAt(token, call), spender: nameOf(spender, call), serialNumbers: [] };
  return dispatch(
    cryptoApproveAllowance,
    { ...NO_GRANTS, nftAllowances: [{ ...grant, approvedForAll: { value } }] },
    call,
  );
}

export function allowanceOf(token: string, owner: string, spender: string, call: TokenCall): bigint {
  return call.state.allowance(nameOf(owner, call), nameOf(spender, call), tokenIdAt(token, call))?.amount ?? 0n;
}
