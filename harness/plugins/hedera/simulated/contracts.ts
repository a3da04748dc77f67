import { hexlify } from 'ethers/utils';
import { z } from 'zod';
import { longZeroAddress } from '../units.js';
import { intrinsicGas, MAX_GAS } from './evm/constants.js';
import type { Call } from './evm/machine.js';
import { checkEntity } from './limits.js';
import { readSupported } from './operation.js';
import { DOLLARS } from './prices.js';
import { addressOf, ensure, isContract, type State } from './state.js';
import { anyKey, bytes, contractName, fileId, int64, seconds } from './wire.js';

/** One of the SDK's own contract transactions, as a call of the EVM. */
export interface ContractRequest extends Omit<Call, 'from'> {
  name: string;
  /** In dollars, besides the gas. */
  price: number;
  adminKey?: string | null;
  /** Of the contract that it creates. */
  maxAssociations?: number;
}

const callSchema = z.object({
  contractID: contractName,
  gas: int64,
  amount: int64.default(0n),
  functionParameters: bytes,
});
const creationSchema = z.object({
  fileID: fileId.nullish(),
  initcode: bytes.nullish(),
  constructorParameters: bytes,
  gas: int64,
  initialBalance: int64,
  adminKey: anyKey.nullish(),
  memo: z.string(),
  autoRenewPeriod: seconds.nullish(),
  maxAutomaticTokenAssociations: z.number(),
});

function checked(request: ContractRequest): ContractRequest {
  ensure(request.gas <= MAX_GAS, 'MAX_GAS_LIMIT_EXCEEDED');
  ensure(request.gas >= intrinsicGas(request), 'INSUFFICIENT_GAS');
  ensure(request.value >= 0n, 'CONTRACT_NEGATIVE_VALUE');
  return request;
}

/** It also reads the query that calls a contract. */
export function contractCall(raw: unknown, state: State): ContractRequest {
  const name = 'CONTRACTCALL';
  const { contractID, gas, amount, functionParameters } = readSupported(name, callSchema, raw);
  const [contract, token] = [state.find(contractID), state.findToken(contractID)];
  const to = contract && isContract(contract) ? addressOf(contract) : token && longZeroAddress(token.id);
  ensure(to, 'INVALID_CONTRACT_ID');
  return checked({ name, price: 0, to, data: hexlify(functionParameters), value: amount, gas });
}

export function contractCreateInstance(raw: unknown, state: State): ContractRequest {
  const name = 'CONTRACTCREATEINSTANCE';
  const body = readSupported(name, creationSchema, raw);
  checkEntity(body);
  const code = body.fileID ? codeIn(body.fileID, state) : body.initcode;
  ensure(code?.length, 'CONTRACT_BYTECODE_EMPTY');
  const data = hexlify(Buffer.concat([code, body.constructorParameters]));
  const { gas, adminKey, initialBalance: value, maxAutomaticTokenAssociations: maxAssociations } = body;
  return checked({ name, price: DOLLARS.contract, data, value, gas, adminKey, maxAssociations });
}

/** A file holds the bytecode as hex. */
function codeIn(id: string, state: State): Uint8Array {
  const text = state.files.get(id)?.contents.toString().replace(/^0x/, '');
  ensure(text !== undefined, 'INVALID_FILE_ID');
  ensure(text.length % 2 === 0 && /^[\da-f]*$/i.test(text), 'ERROR_DECODING_BYTESTRING');
  return Buffer.from(text, 'hex');
}
