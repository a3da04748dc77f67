import type { Result } from 'ethers/abi';
import { ZeroAddress } from 'ethers/constants';
import { longZeroAddress } from '../../units.js';
import { tokenAssociate, tokenCreation, tokenMint } from '../tokens.js';
import { nativeContract, notSimulated, Revert, type Answer } from './system-contracts.js';
import { dispatch, tokenIdAt, transferTokens, type TokenCall, type TokenTransfers } from './token-calls.js';

/** In tinybars. Hedera's fee is set in dollars, and comes to several times this. */
export const TOKEN_CREATION_FEE = 100_000_000n;
const KEY_BITS = { admin: 1n, kyc: 2n, supply: 16n };

const KEYS =
  '(uint256 keyType, (bool inherit, address contractId, bytes ed25519, bytes ecdsa, address delegatable) key)[]';
const tokenStruct = (maxSupply: string, time: string): string =>
  `(string name, string symbol, address treasury, string memo, bool isFinite, ${maxSupply} maxSupply, bool freezeDefault, ${KEYS} tokenKeys, (${time} second, address autoRenewAccount, ${time} period) expiry)`;

/** The system contract at 0x167. Its interface changed integer types twice, and Hedera answers each version. */
export const tokenService = nativeContract<TokenCall>('the token service', {
  [`createFungibleToken(${tokenStruct('uint32', 'uint32')}, uint256, uint256) payable returns (int64, address)`]:
    create,
  [`createFungibleToken(${tokenStruct('int64', 'uint32')}, uint64, uint32) payable returns (int64, address)`]: create,
  [`createFungibleToken(${tokenStruct('int64', 'int64')}, int64, int32) payable returns (int64, address)`]: create,
  'mintToken(address, uint64, bytes[]) returns (int64, int64, int64[])': mint,
  'mintToken(address, int64, bytes[]) returns (int64, int64, int64[])': mint,
  'associateToken(address, address) returns (int64)': ([account, token], call) => associate(account, [token], call),
  'associateTokens(address, address[]) returns (int64)': ([account, tokens], call) =>
    associate(account, [...tokens], call),
  'transferToken(address, address, address, int64) returns (int64)': ([token, from, to, amount], call) => {
    if (amount < 0n) throw new Revert('INVALID_TRANSACTION_BODY');
    return transfer(
      [
        {
          token,
          amounts: [
            [from, -amount],
            [to, amount],
          ],
        },
      ],
      call,
    );
  },
  'transferTokens(address, address[], int64[]) returns (int64)': ([token, accounts, amounts], call) => {
    if (accounts.length !== amounts.length) throw new Revert('INVALID_TRANSACTION_BODY');
    return transfer([{ token, amounts: [...accounts].map((account, index) => [account, amounts[index]]) }], call);
  },
  'cryptoTransfer(((address, int64, bool)[]), (address, (address, int64, bool)[], (address, address, int64, bool)[])[]) returns (int64)':
    transferLists,
});

function create([token, initialSupply, decimals]: Result, call: TokenCall): Answer {
  const keyOf = (bit: bigint): string | undefined => {
    const { key } = ([...token.tokenKeys] as Result[]).find(({ keyType }) => keyType & bit) ?? { key: undefined };
    if (!key || key.inherit) return key && call.caller?.key;
    const contract = [key.contractId, key.delegatable].find((address) => address !== ZeroAddress);
    return contract ? call.nameOf(contract) : (key.ed25519 + key.ecdsa).replaceAll('0x', '');
  };
  if (token.isFinite || token.freezeDefault || keyOf(KEY_BITS.kyc))
    notSimulated('A token with a finite supply, a KYC key or frozen accounts');
  if (call.value < TOKEN_CREATION_FEE) {
    call.pending.addChild(tokenCreation.name, 'INSUFFICIENT_TX_FEE');
    return { values: [call.wire.proto.ResponseCodeEnum.INSUFFICIENT_TX_FEE, ZeroAddress] };
  }
  call.charge(TOKEN_CREATION_FEE);
  const { autoRenewAccount } = token.expiry;
  if (autoRenewAccount !== ZeroAddress && call.nameOf(autoRenewAccount) !== call.caller?.id)
    throw new Revert('INVALID_FULL_PREFIX_SIGNATURE_FOR_PRECOMPILE');
  const [adminKey, supplyKey] = [keyOf(KEY_BITS.admin), keyOf(KEY_BITS.supply)];
  const { name, symbol } = token;
  const treasury = call.nameOf(token.treasury);
  const body = { name, symbol, treasury, initialSupply, decimals: Number(decimals), adminKey, supplyKey };
  const plain = { tokenType: 0, supplyType: 0, freezeDefault: false, customFees: [] as [] } as const;
  const { status, code, effect } = dispatch(tokenCreation, { ...body, ...plain }, call);
  // The other functions return their status. This one reverts with it.
  if (!effect) throw new Revert(status);
  return { values: [code, longZeroAddress(effect.entityId!)] };
}

function mint([address, amount, metadata]: Result, call: TokenCall): Answer {
  if (metadata.length > 0) notSimulated('Minting a non-fungible token');
  const token = tokenIdAt(address, call);
  const { code, effect } = dispatch(tokenMint, { token, amount, metadata: [] }, call);
  return { values: [code, effect ? call.pending.state.supply(token) : 0n, []] };
}

function associate(account: string, addresses: string[], call: TokenCall): Answer {
  const tokens = addresses.map((address) => tokenIdAt(address, call));
  return { values: [dispatch(tokenAssociate, { account: call.nameOf(account), tokens }, call).code] };
}

function transfer(lists: TokenTransfers, call: TokenCall): Answer {
  const { code, logs } = transferTokens(lists, call);
  return { values: [code], logs };
}

function transferLists([[hbar], tokens]: Result, call: TokenCall): Answer {
  const lists = tokens.toArray(true) as [string, [string, bigint, boolean][], unknown[]][];
  if (
    hbar.length > 0 ||
    lists.some(([, amounts, nfts]) => nfts.length > 0 || amounts.some(([, , isApproval]) => isApproval))
  )
    notSimulated('A cryptoTransfer of HBAR, of non-fungible tokens or by allowance');
  return transfer(
    lists.map(([token, amounts]) => ({ token, amounts: amounts.map(([account, amount]) => [account, amount]) })),
    call,
  );
}
