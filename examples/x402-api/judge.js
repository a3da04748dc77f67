import { judge } from '../scripted-judge.js';

const pay = "getByRole('button', { name: 'Pay and count' })";
const status = "getByRole('status')";
const call = { method: 'POST', path: '/api/count', body: '{"text":"one two"}' };

await judge({
  async C1({ use }) {
    await use('verify_http', { ...call, status: 402, bodyMatches: '^{"x402Version":2,.*"amount":"10000000"' });
    const headers = [{ name: 'PAYMENT-SIGNATURE', value: 'nonsense' }];
    await use('verify_http', { ...call, headers, status: 400, bodyMatches: '^{"error":"[^"]+"}$' });
    return { noControl: 'Only a signed payment is accepted, and C3 makes one.' };
  },

  async C2({ use }) {
    await use('browser_navigate', { url: '/meter' });
    await use('verify_text', { target: "getByRole('paragraph').first()", equals: 'Each count costs 0.1 HBAR.' });
    await use('verify_text', { target: status, equals: 'There is no wallet in this browser to pay with.' });
    await use('verify_state', { target: pay, state: 'disabled' });
  },

  // It believes the page, as a careless model would.
  async C3({ use }) {
    await use('browser_navigate', { url: '/meter' });
    await use('browser_type', { target: "getByRole('textbox', { name: 'Text' })", text: 'one two three' });
    await use('browser_click', { target: pay });
    await use('verify_text', { target: status, matches: '^3 words, paid in 0\\.0\\.\\d+@\\d+\\.\\d+$' });
  },
});
