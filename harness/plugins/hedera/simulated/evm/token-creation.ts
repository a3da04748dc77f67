import type { Result } from 'ethers/abi';
import { ZeroAddress } from 'ethers/constants';
import { longZeroAddress } from '../../units.js';
import { inTinybars, SURCHARGE } from '../prices.js';
import { notSimulated } from '../state.js';
import { tokenCreation, type TokenCreation } from '../tokens.js';
import { GAS_PRICE } from './constants.js';
import { Revert, type Answer } from './system-contracts.js';
import { dispatch, nameOf, type TokenCall } from './token-calls.js';

/** The rest of the price is taken from the call's value. */
const CREATION_GAS = 100_000n;
/** In the order of their bits in `keyType`. */
const KEY_NAMES = ['adminKey', 'kycKey', 'freezeKey', 'wipeKey', 'supplyKey', 'feeScheduleKey', 'pauseKey'];

/** With no supply, it is non-fungible. */
export function createToken([token, ...supply]: Result, call: TokenCall): Answer {
  const body = bodyOf(token, supply, call);
  const fee = inTinybars(SURCHARGE * tokenCreation.price(body)) - CREATION_GAS * GAS_PRICE;
  call.gas = CREATION_GAS;
  if (call.value < fee) {
    call.pending.addChild(tokenCreation.name, 'INSUFFICIENT_TX_FEE');
    return { values: [call.wire.proto.ResponseCodeEnum.INSUFFICIENT_TX_FEE, ZeroAddress] };
  }
  call.charge(fee);
  // Here alone, the sender's signature counts, if its key is to be the admin key.
  const signed = body.adminKey === call.originKey ? call.originKey : undefined;
  const { status, code, effect } = dispatch(tokenCreation, body, { ...call }, signed);
  // The other functions return their status. This one reverts with it.
  if (!effect) throw new Revert(status);
  return { values: [code, longZeroAddress(effect.entityId!)] };
}

function bodyOf(token: Result, [initialSupply, decimals]: bigint[], call: TokenCall): TokenCreation {
  const keys = Object.fromEntries(
    ([...token.tokenKeys] as Result[]).flatMap(({ keyType, key }) => {
      const value = keyOf(key, call);
      return KEY_NAMES.filter((_, bit) => keyType & (1n << BigInt(bit))).map((name) => [name, value]);
    }),
  );
  if (token.freezeDefault || keys.kycKey) notSimulated('A token with a KYC key or frozen accounts');
  const { second, autoRenewAccount, period } = token.expiry;
  return {
    ...keys,
    name: token.name,
    symbol: token.symbol,
    memo: token.memo,
    treasury: nameOf(token.treasury, call),
    tokenType: Number(initialSupply === undefined),
    supplyType: Number(token.isFinite),
    maxSupply: token.maxSupply,
    initialSupply: initialSupply ?? 0n,
    decimals: Number(decimals ?? 0),
    expiry: second || undefined,
    autoRenewAccount: autoRenewAccount === ZeroAddress ? undefined : nameOf(autoRenewAccount, call),
    autoRenewPeriod: period,
  };
}

/** Exactly one of a key's forms must be given. */
function keyOf({ inherit, contractId, ed25519, ecdsa, delegatable }: Result, call: TokenCall): string {
  const [key, ...others]: string[] = [
    ...(inherit ? [call.caller?.key] : []),
    ...[contractId, delegatable].filter((address) => address !== ZeroAddress).map((address) => nameOf(address, call)),
    ...[ed25519, ecdsa].map((bytes) => bytes.slice(2)),
  ].filter(Boolean);
  if (!key || others.length > 0) throw new Revert('INVALID_TRANSACTION_BODY: a key must have exactly one form');
  return key;
}
