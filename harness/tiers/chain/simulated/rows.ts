import { timestampOf } from '../units.js';
import { total, type Account, type Entry, type State, type Token } from './state.js';
import { entityNumber, isEcdsa } from './wire.js';

// The ledger's state in the shapes of the mirror node's REST API.
export function tokenBalanceRows(state: State, { id }: Account, asOf: bigint): object[] {
  const held = state.movements(asOf).flatMap(({ account, token }) => (account === id && token ? [token] : []));
  return [...new Set(held)].map((token) => ({ token_id: token, balance: Number(state.balance(id, token, asOf)) }));
}

export function accountRow(state: State, account: Account, asOf: bigint): object {
  const { id, key, evmAddress, createdAt } = account;
  return {
    account: id,
    evm_address: evmAddress ?? `0x${entityNumber(id).toString(16).padStart(40, '0')}`,
    key: { _type: isEcdsa(key) ? 'ECDSA_SECP256K1' : 'ED25519', key },
    balance: {
      balance: Number(state.balance(id, undefined, asOf)),
      timestamp: timestampOf(asOf),
      tokens: tokenBalanceRows(state, account, asOf),
    },
    created_timestamp: timestampOf(createdAt),
    deleted: false,
  };
}

export function transactionRow({ id, at, name, result, memo, fee, entityId, movements }: Entry): object {
  const rows = movements.map(({ account, amount, token }) => ({
    token_id: token,
    account,
    amount: Number(amount),
    is_approval: false,
  }));
  return {
    transaction_id: id,
    consensus_timestamp: timestampOf(at),
    name,
    result,
    nonce: 0,
    scheduled: false,
    entity_id: entityId ?? null,
    memo_base64: Buffer.from(memo).toString('base64'),
    charged_tx_fee: Number(fee),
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
    total_supply: String(total(state.movements(asOf).filter(({ token }) => token === id))),
  };
}
