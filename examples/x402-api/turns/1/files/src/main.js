import { signPayment } from './pay.js';

const walletKey = localStorage.getItem('burnerWallet.pk');

document.body.innerHTML = `<main>
  <h1>Word Meter</h1>
  <p>Each count costs 0.1 HBAR.</p>
  <form>
    <label>Text <textarea></textarea></label>
    <button ${walletKey ? '' : 'disabled'}>Pay and count</button>
  </form>
  <p role="status">${walletKey ? '' : 'There is no wallet in this browser to pay with.'}</p>
</main>`;
const status = document.querySelector('[role=status]');
const headerOf = (response, name) => JSON.parse(atob(response.headers.get(name)));

async function payAndCount(text) {
  const call = (headers) => fetch('/api/count', { method: 'POST', headers, body: JSON.stringify({ text }) });
  const payment = await signPayment(headerOf(await call(), 'payment-required'), walletKey);
  const response = await call({ 'payment-signature': btoa(JSON.stringify(payment)) });
  const { words, error } = await response.json();
  return error ?? `${words} words, paid in ${headerOf(response, 'payment-response').transaction}`;
}

document.querySelector('form').addEventListener('submit', async (event) => {
  event.preventDefault();
  status.textContent = 'Paying';
  status.textContent = await payAndCount(document.querySelector('textarea').value).catch((error) => error.message);
});
