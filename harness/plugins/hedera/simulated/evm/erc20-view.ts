import { longZeroAddress } from '../../units.js';
import { addressOf, type Token } from '../state.js';
import { tokenAssociate } from '../tokens.js';
import { nativeContract, Revert } from './system-contracts.js';
import { dispatch, transferTokens, type TokenCall } from './token-calls.js';

/** What a token of the ledger answers at its own address. */
export const erc20View = nativeContract<TokenCall & { token: Token }>('a token', {
  'name() view returns (string)': (_, { token }) => ({ values: [token.name] }),
  'symbol() view returns (string)': (_, { token }) => ({ values: [token.symbol] }),
  'decimals() view returns (uint8)': (_, { token }) => ({ values: [token.decimals % 256] }),
  'totalSupply() view returns (uint256)': (_, { token, pending }) => ({ values: [pending.state.supply(token.id)] }),
  'balanceOf(address) view returns (uint256)': ([owner], { token, pending, nameOf }) => ({
    values: [pending.state.balance(nameOf(owner), token.id)],
  }),
  'transfer(address, uint256) returns (bool)': ([to, amount], call) => {
    if (!call.caller) throw new Revert('INVALID_ACCOUNT_ID');
    const token = longZeroAddress(call.token.id);
    const { status, effect, logs } = transferTokens(
      [
        {
          token,
          amounts: [
            [addressOf(call.caller), -amount],
            [to, amount],
          ],
        },
      ],
      call,
    );
    if (!effect) throw new Revert(status);
    return { values: [true], logs };
  },
  'associate() returns (uint256)': (_, call) => ({
    values: [dispatch(tokenAssociate, { account: call.caller?.id ?? '', tokens: [call.token.id] }, call).code],
  }),
  'isAssociated() view returns (bool)': (_, { caller, token }) => ({ values: [Boolean(caller?.tokens.has(token.id))] }),
});
