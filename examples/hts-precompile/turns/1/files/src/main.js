import { createToken, listTokens, mint, owner } from './forge.js';

const CREATE_FORM = `<form aria-label="Create a token">
  <label>Name <input name="name" /></label>
  <label>Symbol <input name="symbol" /></label>
  <label>Supply <input name="supply" inputmode="numeric" /></label>
  <button>Create</button>
</form>`;
const MINT_FORM =
  '<form><label>Amount <input name="amount" inputmode="numeric" /></label> <button>Mint</button></form>';

document.body.innerHTML = `<main>
  <h1>Token Forge</h1>
  ${owner ? CREATE_FORM : '<p>Connect a wallet to create a token.</p>'}
  <p role="status"></p>
  <ul aria-label="Tokens"></ul>
</main>`;
const status = document.querySelector('[role=status]');

function required(text, label) {
  if (!text.trim()) throw new Error(`Give it a ${label}.`);
  return text.trim();
}

function wholeNumber(text) {
  if (!/^[1-9]\d{0,17}$/.test(text.trim())) throw new Error('An amount must be a positive whole number.');
  return BigInt(text);
}

function onSubmit(form, act) {
  form?.addEventListener('submit', async (event) => {
    event.preventDefault();
    try {
      status.textContent = 'Pending';
      await act(Object.fromEntries(new FormData(form)));
      await showTokens();
      status.textContent = 'Done';
    } catch (error) {
      status.textContent = error.shortMessage ?? error.message;
    }
  });
}

async function showTokens() {
  const items = (await listTokens()).map((token) => {
    const item = document.createElement('li');
    item.innerHTML = `<p></p>${token.creator === owner ? MINT_FORM : ''}`;
    item.firstChild.textContent = `${token.name} (${token.symbol}), ${token.token_id}, supply ${token.total_supply}`;
    onSubmit(item.querySelector('form'), ({ amount }) => mint(token, wholeNumber(amount)));
    return item;
  });
  document.querySelector('ul').replaceChildren(...items);
}

onSubmit(document.querySelector('form'), ({ name, symbol, supply }) =>
  createToken(required(name, 'name'), required(symbol, 'symbol'), wholeNumber(supply)),
);
await showTokens();
