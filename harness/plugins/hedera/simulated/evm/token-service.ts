import type { Result } from 'ethers/abi';
import { getBytes } from 'ethers/utils';
import { notSimulated } from '../state.js';
import { tokenAssociate, tokenBurn, tokenMint } from '../tokens.js';
import { nativeContract, Revert, type Answer } from './system-contracts.js';
import { allowanceOf, approveAll, approveAmount, approveNft, dispatch, nameOf, tokenIdAt } from './token-calls.js';
import { transferAmount, transferTokens, type Dispatched, type TokenCall, type Transfers } from './token-calls.js';
import { createToken } from './token-creation.js';

const SUCCESS = 22;
const KEYS =
  '(uint256 keyType, (bool inherit, address contractId, bytes ed25519, bytes ecdsa, address delegatable) key)[]';
const tokenStruct = (maxSupply: string, time: string): string =>
  `(string name, string symbol, address treasury, string memo, bool isFinite, ${maxSupply} maxSupply, bool freezeDefault, ${KEYS} tokenKeys, (${time} second, address autoRenewAccount, ${time} period) expiry)`;
/** The interface changed integer types twice, and Hedera answers each version. */
const CREATIONS = [
  [tokenStruct('uint32', 'uint32'), 'uint256, uint256'],
  [tokenStruct('int64', 'uint32'), 'uint64, uint32'],
  [tokenStruct('int64', 'int64'), 'int64, int32'],
].flatMap(([token, supply]) => [`createFungibleToken(${token}, ${supply})`, `createNonFungibleToken(${token})`]);

/** The system contract at 0x167. */
export const tokenService = nativeContract<TokenCall>(
  (selector) => notSimulated(`The function ${selector} of the token service`),
  {
    ...Object.fromEntries(CREATIONS.map((signature) => [`${signature} payable returns (int64, address)`, createToken])),
    'mintToken(address, uint64, bytes[]) returns (int64, int64, int64[])': mint,
    'mintToken(address, int64, bytes[]) returns (int64, int64, int64[])': mint,
    'burnToken(address, uint64, int64[]) returns (int64, int64)': burn,
    'burnToken(address, int64, int64[]) returns (int64, int64)': burn,
    'associateToken(address, address) returns (int64)': ([account, token], call) => associate(account, [token], call),
    'associateTokens(address, address[]) returns (int64)': ([account, tokens], call) =>
      associate(account, [...tokens], call),
    'transferToken(address, address, address, int64) returns (int64)': ([token, from, to, amount], call) =>
      coded(transferAmount([token, from, to, amount], call)),
    'transferFrom(address, address, address, uint256) returns (int64)': ([token, from, to, amount], call) =>
      coded(transferAmount([token, from, to, amount], call, true)),
    'transferTokens(address, address[], int64[]) returns (int64)': ([token, ...columns], call) =>
      coded(transferTokens([{ token, amounts: rowsOf(columns) }], call)),
    'transferNFT(address, address, address, int64) returns (int64)': transferNft,
    'transferFromNFT(address, address, address, uint256) returns (int64)': transferNft,
    'transferNFTs(address, address[], address[], int64[]) returns (int64)': ([token, ...columns], call) =>
      coded(transferTokens([{ token, nfts: rowsOf(columns) }], call)),
    'cryptoTransfer(((address, int64, bool)[]), (address, (address, int64, bool)[], (address, address, int64, bool)[])[]) returns (int64)':
      transferLists,
    'approve(address, address, uint256) returns (int64)': ([token, spender, amount], call) =>
      coded(approveAmount(token, spender, amount, call)),
    'approveNFT(address, address, uint256) returns (int64)': ([token, spender, serial], call) =>
      coded(approveNft(token, spender, serial, call)),
    'setApprovalForAll(address, address, bool) returns (int64)': ([token, spender, isApproved], call) =>
      coded(approveAll(token, spender, isApproved, call)),
    'allowance(address, address, address) view returns (int64, uint256)': ([token, owner, spender], call) => ({
      values: [SUCCESS, allowanceOf(token, owner, spender, call)],
    }),
    'isApprovedForAll(address, address, address) view returns (int64, bool)': ([token, owner, spender], call) => ({
      values: [SUCCESS, allowanceOf(token, owner, spender, call) > 0n],
    }),
  },
);

function coded({ code, logs }: Dispatched): Answer {
  return { values: [code], logs };
}

function rowsOf<Row>(columns: unknown[][]): Row[] {
  const [first = []] = columns;
  if (columns.some(({ length }) => length !== first.length)) throw new Revert('INVALID_TRANSACTION_BODY');
  return [...first].map((_, index) => columns.map((column) => column[index]) as Row);
}

function mint([address, amount, metadata]: Result, call: TokenCall): Answer {
  const token = tokenIdAt(address, call);
  const body = { token, amount, metadata: [...metadata].map((data) => getBytes(data)) };
  const { code, effect } = dispatch(tokenMint, body, call);
  return { values: [code, effect ? call.state.supply(token) : 0n, effect?.nfts?.map(({ serial }) => serial) ?? []] };
}

function burn([address, amount, serials]: Result, call: TokenCall): Answer {
  const token = tokenIdAt(address, call);
  const { code, effect } = dispatch(tokenBurn, { token, amount, serialNumbers: [...serials] }, call);
  return { values: [code, effect ? call.state.supply(token) : 0n] };
}

function associate(account: string, addresses: string[], call: TokenCall): Answer {
  const tokens = addresses.map((address) => tokenIdAt(address, call));
  return coded(dispatch(tokenAssociate, { account: nameOf(account, call), tokens }, call));
}

function transferNft([token, from, to, serial]: Result, call: TokenCall): Answer {
  return coded(transferTokens([{ token, nfts: [[from, to, serial]] }], call));
}

function transferLists([[hbar], tokens]: Result, call: TokenCall): Answer {
  if (hbar.length > 0) notSimulated("HBAR in the token service's cryptoTransfer");
  const lists = tokens.toArray(true) as [string, Transfers['amounts'], Transfers['nfts']][];
  return coded(
    transferTokens(
      lists.map(([token, amounts, nfts]) => ({ token, amounts, nfts })),
      call,
    ),
  );
}
