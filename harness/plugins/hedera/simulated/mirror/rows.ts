import { timestampOf } from '../../units.js';
import { blockOf, type Block } from '../blocks.js';
import { addressOf, NODE_ACCOUNT, type Account, type Entry, type State } from '../state.js';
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
export function keyRow(key: string | undefined | null): object | null {
  if (!key || key.includes('.')) return null;
  return { _type: isEcdsa(key) ? 'ECDSA_SECP256K1' : 'ED25519', key };
}

export function balanceOf(state: State, { id, tokens }: Account, asOf: bigint): object {
  return {
    balance: state.balance(id, undefined, asOf),
    tokens: [...tokens].map((token) => ({ token_id: token, balance: state.balance(id, token, asOf) })),
  };
}

export function accountRow(state: State, account: Account, asOf: bigint): object {
  const { id, key, createdAt } = account;
  return {
    account: id,
    evm_address: addressOf(account),
    key: keyRow(key),
    balance: { ...balanceOf(state, account, asOf), timestamp: timestampOf(asOf) },
    ethereum_nonce: account.nonce ?? 0,
    max_automatic_token_associations: account.maxAssociations,
    created_timestamp: timestampOf(createdAt),
    deleted: false,
    decline_reward: false,
    receiver_sig_required: false,
    memo: account.memo ?? '',
    ...Object.fromEntries(UNSET_FIELDS.map((field) => [field, null])),
  };
}

export function blockRow(state: State, { number, hash, from, to }: Block): object {
  const previous = blockOf(state, Math.max(number - 1, 0));
  return { number, hash, previous_hash: previous.hash, timestamp: { from: timestampOf(from), to: timestampOf(to) } };
}

export function transactionRow(entry: Entry): object {
  const { id, at, name, result, memo, fee, entityId, movements, parent, nfts = [] } = entry;
  const rows = movements.map(({ account, amount, token, isApproval = false }) => ({
    token_id: token,
    account,
    amount,
    is_approval: isApproval,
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
    nft_transfers: nfts
      .filter(({ from, owner }) => from !== owner)
      .map(({ token, serial, from, owner, isApproval = false }) => ({
        token_id: token,
        serial_number: serial,
        sender_account_id: from ?? null,
        receiver_account_id: owner ?? null,
        is_approval: isApproval,
      })),
  };
}

export function messageRow({ at, payer, entityId, message }: Entry, isText = false): object {
  const chunk = message?.chunk;
  return {
    consensus_timestamp: timestampOf(at),
    topic_id: entityId,
    payer_account_id: payer,
    sequence_number: message?.sequenceNumber,
    message: isText ? Buffer.from(message?.base64 ?? '', 'base64').toString() : message?.base64,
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
