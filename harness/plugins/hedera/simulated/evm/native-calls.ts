import type { ExecResult, Message } from '@ethereumjs/evm';
import { getBytes, hexlify } from 'ethers/utils';
import { encodeRevertReason } from '../../solidity.js';
import { entityIdAt } from '../../units.js';
import type { PendingTransaction } from '../pending.js';
import { DOLLARS, inGas } from '../prices.js';
import { notSimulated, NotSimulated } from '../state.js';
import type { Wire } from '../wire.js';
import type { EvmState } from './evm-state.js';
import type { EthereumJs } from './packages.js';
import { Revert, systemCodeAt, TOKEN_SERVICE } from './system-contracts.js';
import { tokenService } from './token-service.js';
import { tokenView } from './token-view.js';

const VIEW_GAS = 2607n;

/** A call that the EVM is about to make. */
export interface Frame {
  packages: EthereumJs;
  wire: Wire;
  evmState: EvmState;
  pending: PendingTransaction;
  originKey: string | undefined;
  message: Message;
}

/** What the ledger does in place of code at this address, if anything. */
export function nativeCallAt(
  address: string,
  { pending: { state }, message }: Frame,
): ((frame: Frame) => ExecResult) | undefined {
  if (systemCodeAt(state, address)) return runSystemContract;
  const isPaid = message.value > 0n && !message.delegatecall && message.to?.toString() === address;
  return isPaid && !entityIdAt(address) && !state.find(address) ? createAccount : undefined;
}

function createAccount(frame: Frame): ExecResult {
  frame.pending.recipient(frame.message.to!.toString());
  return metered(frame, { executionGasUsed: inGas(DOLLARS.account), returnValue: new Uint8Array() });
}

function metered({ packages, message: { gasLimit } }: Frame, result: ExecResult): ExecResult {
  if (result.executionGasUsed <= gasLimit) return result;
  const { EVMError } = packages.evm;
  const exceptionError = new EVMError(EVMError.errorMessages.OUT_OF_GAS);
  return { executionGasUsed: gasLimit, returnValue: new Uint8Array(), exceptionError };
}

function runSystemContract(frame: Frame): ExecResult {
  const { packages, wire, evmState, pending, originKey } = frame;
  const { caller, codeAddress, to, value, data, isStatic } = frame.message;
  const [address, sender, state] = [codeAddress.toString(), caller.toString(), pending.state];
  const charge = (tinybars: bigint): void => evmState.addBalance(sender, -tinybars);
  const call = { wire, state, pending, originKey, caller: state.find(sender), value, gas: 0n, charge };
  try {
    if (to?.toString() !== address) notSimulated('A delegatecall to a system contract');
    // The value only shows what the caller is willing to pay. It stays with the caller.
    evmState.addBalance(address, -value);
    evmState.addBalance(sender, value);
    const token = state.findToken(address);
    if (!token && address !== TOKEN_SERVICE) notSimulated(`The system contract at 0x${BigInt(address).toString(16)}`);
    const { output, logs, isPayable } = token
      ? tokenView(hexlify(data), Object.assign(call, { token }), isStatic)
      : tokenService(hexlify(data), call, isStatic);
    if (value > 0n && !isPayable) throw new Revert('INVALID_CONTRACT_ID: only creating a token takes HBAR');
    return metered(frame, {
      executionGasUsed: call.gas || VIEW_GAS,
      returnValue: getBytes(output),
      logs: logs.map((log) => [getBytes(log.address), log.topics.map((topic) => getBytes(topic)), getBytes(log.data)]),
    });
  } catch (error) {
    if (error instanceof NotSimulated) state.unsimulated.push(error.message);
    else if (!(error instanceof Revert)) throw error;
    const { EVMError } = packages.evm;
    return metered(frame, {
      executionGasUsed: call.gas,
      returnValue: getBytes(encodeRevertReason(error.message)),
      exceptionError: new EVMError(EVMError.errorMessages.REVERT),
    });
  }
}
