import { timestampOf } from '../../units.js';
import { blockOf, type Block } from '../blocks.js';
import { addressOf, isContract, NODE_ACCOUNT, type Account, type Entry, type State, type Token } from '../state.js';
import { isEcdsa } from '../wire.js';

const UNSET_FIELDS = [
  'alias',
  'auto_renew_period',
  'expiry_timestamp',
  'staked_account_id',
  'staked_node_id',
  'stake_period_start',
];

// The ledger's state in the shapes of the mirror node's REST API.
export function tokenBalanceRows(state: State, { id, tokens, createdAt }: Account, asOf: bigint): object[] {
  const known = [...tokens].map((token) => state.tokens.get(token)!).filter((token) => token.createdAt <= asOf);
  return known.map((token) => ({
    token_id: token.id,
    balance: state.balance(id, token.id, asOf),
    decimals: token.decimals,
    automatic_association: false,
    created_timestamp: timestampOf(createdAt > token.createdAt ? createdAt : token.createdAt),
    freeze_status: 'NOT_APPLICABLE',
    kyc_status: 'NOT_APPLICABLE',
  }));
}

export function accountRow(state: State, account: Account, asOf: bigint): object {
  const { id, key, tokens, createdAt } = account;
  return {
    account: id,
    evm_address: addressOf(account),
    key: key && !isContract(account) ? { _type: isEcdsa(key) ? 'ECDSA_SECP256K1' : 'ED25519', key } : null,
    balance: {
      balance: state.balance(id, undefined, asOf),
      timestamp: timestampOf(asOf),
      tokens: [...tokens].map((token) => ({ token_id: token, balance: state.balance(id, token, asOf) })),
    },
    ethereum_nonce: account.nonce ?? 0,
    max_automatic_token_associations: account.freeAssociations,
    created_timestamp: timestampOf(createdAt),
    deleted: false,
    decline_reward: false,
    receiver_sig_required: false,
    memo: '',
    ...Object.fromEntries(UNSET_FIELDS.map((field) => [field, null])),
  };
}

export function blockRow(state: State, { number, hash, from, to }: Block): object {
  const previous = blockOf(state, Math.max(number - 1, 0));
  return { number, hash, previous_hash: previous.hash, timestamp: { from: timestampOf(from), to: timestampOf(to) } };
}

export function transactionRow({ id, at, name, result, memo, fee, entityId, movements, parent }: Entry): object {
  const rows = movements.map(({ account, amount, token }) => ({
    token_id: token,
    account,
    amount,
    is_approval: false,
  }));
  return {
    transaction_id: id,
    consensus_timestamp: timestampOf(at),
    name,
    result,
    nonce: parent?.nonce ?? 0,
    parent_consensus_timestamp: parent ? timestampOf(parent.at) : null,
    node: parent ? null : NODE_ACCOUNT,
    scheduled: false,
    entity_id: entityId ?? null,
    memo_base64: Buffer.from(memo).toString('base64'),
    charged_tx_fee: fee,
    transfers: rows.filter(({ token_id }) => !token_id),
    token_transfers: rows.filter(({ token_id }) => token_id),
  };
}

export function messageRow({ at, payer, entityId, message }: Entry): object {
  const chunk = message?.chunk;
  return {
    consensus_timestamp: timestampOf(at),
    topic_id: entityId,
    payer_account_id: payer,
    sequence_number: message?.sequenceNumber,
    message: message?.base64,
    chunk_info: chunk
      ? {
          number: chunk.number,
          total: chunk.total,
          initial_transaction_id: {
            account_id: chunk.payer,
            transaction_valid_start: timestampOf(chunk.validStart),
            nonce: 0,
            scheduled: false,
          },
        }
      : null,
  };
}

export function tokenRow(state: State, { id, name, symbol, decimals, treasury }: Token, asOf: bigint): object {
  return {
    token_id: id,
    type: 'FUNGIBLE_COMMON',
    name,
    symbol,
    decimals: String(decimals),
    treasury_account_id: treasury,
    total_supply: String(state.supply(id, asOf)),
  };
}
