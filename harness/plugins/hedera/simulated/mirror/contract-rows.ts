import { toQuantity } from 'ethers/utils';
import { longZeroAddress, timestampOf, WEIBARS_IN_TINYBAR } from '../../units.js';
import { callsIn, placeOf, type CallEntry } from '../blocks.js';
import { gasUsedBy } from '../relay/formats.js';
import { addressOf, type Account, type State } from '../state.js';

// Contracts and their results in the shapes of the mirror node's REST API, where HBAR has 8 decimals.
export function resultRow(state: State, entry: CallEntry): object {
  const { at, result, entityId, call } = entry;
  const { transaction: tx, address, gasUsed, output } = call;
  const { block, index } = placeOf(state, entry);
  const isSuccess = result === 'SUCCESS';
  const price = (weibars: bigint | null): string =>
    weibars === null ? '0x' : toQuantity(weibars / WEIBARS_IN_TINYBAR);
  return {
    timestamp: timestampOf(at),
    hash: tx.hash,
    result,
    status: toQuantity(Number(isSuccess)),
    from: longZeroAddress(call.senderId),
    to: entityId ? longZeroAddress(entityId) : null,
    address,
    contract_id: entityId ?? null,
    created_contract_ids: call.createdIds,
    amount: tx.value / WEIBARS_IN_TINYBAR,
    function_parameters: tx.data,
    call_result: output,
    error_message: isSuccess ? null : result === 'CONTRACT_REVERT_EXECUTED' ? output : result,
    bloom: call.bloom,
    gas_limit: tx.gasLimit,
    gas_used: gasUsed,
    gas_consumed: gasUsed,
    gas_price: price(tx.gasPrice),
    max_fee_per_gas: price(tx.maxFeePerGas),
    max_priority_fee_per_gas: price(tx.maxPriorityFeePerGas),
    block_hash: block.hash,
    block_number: block.number,
    block_gas_used: gasUsedBy(callsIn(state, block)),
    transaction_index: index,
    chain_id: toQuantity(tx.chainId),
    type: tx.type,
    nonce: tx.nonce,
    r: tx.signature!.r,
    s: tx.signature!.s,
    v: tx.signature!.yParity,
  };
}

export function resultDetails(state: State, entry: CallEntry): object {
  return { ...resultRow(state, entry), logs: ownLogRows(state, entry) };
}

interface LogRow {
  contract_id: string | null;
  topics: string[];
}

function ownLogRows(state: State, entry: CallEntry): LogRow[] {
  const { firstLog } = placeOf(state, entry);
  return entry.call.logs.map(({ address, contractId, topics, data }, index) => ({
    address,
    contract_id: contractId ?? null,
    topics,
    data,
    index: firstLog + index,
  }));
}

export function logRows(state: State, entry: CallEntry): LogRow[] {
  const { block, index } = placeOf(state, entry);
  return ownLogRows(state, entry).map((row) => ({
    ...row,
    block_hash: block.hash,
    block_number: block.number,
    root_contract_id: entry.entityId ?? null,
    timestamp: timestampOf(entry.at),
    transaction_hash: entry.call.transaction.hash,
    transaction_index: index,
  }));
}

export function contractRow(account: Account): object {
  return {
    contract_id: account.id,
    evm_address: addressOf(account),
    created_timestamp: timestampOf(account.createdAt),
    deleted: false,
    nonce: account.nonce ?? 1,
    runtime_bytecode: account.code ?? '0x',
  };
}
