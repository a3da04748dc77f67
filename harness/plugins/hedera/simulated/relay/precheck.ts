import { Transaction } from 'ethers/transaction';
import { getBytes } from 'ethers/utils';
import { bestEffort } from '../../../../system/errors.js';
import { WEIBARS_IN_TINYBAR } from '../../units.js';
import { CHAIN_ID, intrinsicGas, MAX_GAS } from '../evm/constants.js';
import type { Account, State } from '../state.js';
import { CODES, refuseIf, RpcError } from './errors.js';
import { WEIBAR_GAS_PRICE } from './formats.js';

const MAX_DATA_BYTES = { creation: 49_152, call: 131_072 };

/** What Hedera's relay checks before it pays for a transaction. Wallets recognise a cause by words such as "nonce too low". */
export function precheck(raw: string, state: State): { transaction: Transaction; sender: Account } {
  const transaction = bestEffort(() => Transaction.from(raw));
  const from = bestEffort(() => transaction?.from?.toLowerCase());
  if (!transaction || !from) throw new RpcError(CODES.invalidParameter, 'This is not a signed transaction');
  const { type, chainId, value, gasLimit, gasPrice, maxFeePerGas, nonce, to, data } = transaction;
  const price = gasPrice ?? maxFeePerGas ?? 0n;
  refuseIf(type! > 2, CODES.refused, `A transaction of type ${type} is not supported`);
  refuseIf(chainId && chainId !== CHAIN_ID, CODES.refused, `The chain id is ${chainId}, and must be ${CHAIN_ID}`);
  refuseIf(
    value > 0n && value < WEIBARS_IN_TINYBAR,
    CODES.invalidParameter,
    `A value of ${value} is less than one tinybar: the relay counts HBAR with 18 decimals`,
  );
  refuseIf(gasLimit > MAX_GAS, CODES.gasTooHigh, `The gas limit ${gasLimit} is above the maximum of ${MAX_GAS}`);
  refuseIf(
    gasLimit < intrinsicGas(transaction),
    CODES.gasTooLow,
    `Intrinsic gas too low: the gas limit is ${gasLimit}`,
  );
  refuseIf(
    price < WEIBAR_GAS_PRICE,
    CODES.priceTooLow,
    `The gas price ${price} is below the minimum of ${WEIBAR_GAS_PRICE}`,
  );
  const most = MAX_DATA_BYTES[to ? 'call' : 'creation'];
  refuseIf(getBytes(data).length > most, CODES.oversized, `Oversized data: the limit is ${most} bytes`);

  const sender = state.find(from);
  if (!sender || sender.deletedAt !== undefined)
    throw new RpcError(CODES.notFound, `The sender ${from} has no account. It gets one with its first HBAR`);
  const next = sender.nonce ?? 0;
  refuseIf(
    nonce !== next,
    CODES.refused,
    `Nonce too ${nonce < next ? 'low' : 'high'}: it is ${nonce}, and the next is ${next}`,
  );
  refuseIf(
    value + (price + (transaction.maxPriorityFeePerGas ?? 0n)) * gasLimit >
      state.balance(sender.id) * WEIBARS_IN_TINYBAR,
    CODES.refused,
    'Insufficient funds for the value and the gas',
  );
  return { transaction, sender };
}
