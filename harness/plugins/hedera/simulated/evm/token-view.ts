import { longZeroAddress } from '../../units.js';
import { notSimulated, type Nft, type Token } from '../state.js';
import { tokenAssociate } from '../tokens.js';
import { nativeContract, Revert, type Answer } from './system-contracts.js';
import { addressOfId, allowanceOf, approveAll, approveAmount, approveNft, dispatch, nameOf } from './token-calls.js';
import { transferAmount, transferTokens, type Dispatched, type TokenCall } from './token-calls.js';

type ViewCall = TokenCall & { token: Token };

const NOT_SIMULATED = [
  'dissociate()',
  'cancelAirdropFT(address)',
  'cancelAirdropNFT(address, int64)',
  'claimAirdropFT(address)',
  'claimAirdropNFT(address, int64)',
  'rejectTokenFT()',
  'rejectTokenNFTs(int64[])',
];

/** What a token of the ledger answers at its own address: ERC-20 or ERC-721, as far as Hedera has them. */
export const tokenView = nativeContract<ViewCall>(
  (selector) => {
    throw new Revert(`A token on Hedera has no function ${selector}`);
  },
  {
    'name() view returns (string)': (_, { token }) => ({ values: [token.name] }),
    'symbol() view returns (string)': (_, { token }) => ({ values: [token.symbol] }),
    'decimals() view returns (uint8)': (_, { token }) => {
      if (token.isNft) throw new Revert('INVALID_TOKEN_ID');
      return { values: [token.decimals % 256] };
    },
    'totalSupply() view returns (uint256)': (_, { token, state }) => ({ values: [state.supply(token.id)] }),
    'balanceOf(address) view returns (uint256)': ([owner], call) => ({
      values: [call.state.balance(nameOf(owner, call), call.token.id)],
    }),
    'ownerOf(uint256) view returns (address)': ([serial], call) => ({
      values: [addressOfId(nftOf(serial, call).owner, call)],
    }),
    'getApproved(uint256) view returns (address)': ([serial], call) => ({
      values: [addressOfId(nftOf(serial, call).spender, call)],
    }),
    'tokenURI(uint256) view returns (string)': ([serial], call) => ({
      values: [nftOf(serial, call).metadata.toString()],
    }),
    'allowance(address, address) view returns (uint256)': ([owner, spender], call) => ({
      values: [allowanceOf(ownAddress(call), owner, spender, call)],
    }),
    'isApprovedForAll(address, address) view returns (bool)': ([owner, spender], call) => ({
      values: [allowanceOf(ownAddress(call), owner, spender, call) > 0n],
    }),
    'transfer(address, uint256) returns (bool)': ([to, amount], call) =>
      orRevert(transferAmount([ownAddress(call), addressOfId(call.caller?.id, call), to, amount], call)),
    'transferFrom(address, address, uint256) returns (bool)': ([from, to, amount], call) =>
      orRevert(
        call.token.isNft
          ? transferTokens([{ token: ownAddress(call), nfts: [[from, to, amount]] }], call)
          : transferAmount([ownAddress(call), from, to, amount], call, true),
      ),
    'approve(address, uint256) returns (bool)': ([spender, amount], call) =>
      orRevert((call.token.isNft ? approveNft : approveAmount)(ownAddress(call), spender, amount, call)),
    'setApprovalForAll(address, bool) returns (bool)': ([spender, isApproved], call) =>
      orRevert(approveAll(ownAddress(call), spender, isApproved, call)),
    'associate() returns (uint256)': (_, call) => ({
      values: [dispatch(tokenAssociate, { account: call.caller?.id ?? '', tokens: [call.token.id] }, call).code],
    }),
    'isAssociated() view returns (bool)': (_, { caller, token }) => ({
      values: [Boolean(caller?.tokens.has(token.id))],
    }),
    ...Object.fromEntries(NOT_SIMULATED.map((signature) => [signature, () => notSimulated(`${signature} of a token`)])),
  },
);

function ownAddress({ token }: ViewCall): string {
  return longZeroAddress(token.id);
}

function nftOf(serial: bigint, { state, token }: ViewCall): Nft {
  const nft = state.nft(token.id, serial);
  if (!nft) throw new Revert('INVALID_TOKEN_NFT_SERIAL_NUMBER');
  return nft;
}

function orRevert({ status, effect, logs }: Dispatched): Answer {
  if (!effect) throw new Revert(status);
  return { values: [true], logs };
}
