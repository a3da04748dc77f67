import { connect } from './network.js';

const tokens = [];

export const owner = connect(localStorage.getItem('burnerWallet.pk')).account?.address;

export async function listTokens() {
  return tokens;
}

export async function createToken(name, symbol, supply) {
  tokens.unshift({ name, symbol, token_id: `0.0.${5000 + tokens.length}`, total_supply: supply, creator: owner });
}

export async function mint(token, amount) {
  token.total_supply += amount;
}
