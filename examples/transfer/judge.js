import { judge } from '../scripted-judge.js';

const checking = "getByTestId('balance-checking')";
const savings = "getByTestId('balance-savings')";
const alert = "getByRole('alert')";

async function send({ use, ref }, amount) {
  await use('browser_type', { target: ref('textbox "Amount"'), text: amount });
  await use('browser_click', { target: ref('button "Send"') });
}

await judge({
  async C1({ use }) {
    await use('browser_navigate', { url: '/' });
    await use('verify_text', { target: checking, equals: '$1,000.00' });
    await use('verify_text', { target: savings, equals: '$250.00' });
    await use('verify_no_console_errors');
  },

  async C2(tools) {
    const { use } = tools;
    await use('browser_navigate', { url: '/' });
    await use('remember_number', { name: 'checking', target: checking });
    await use('remember_number', { name: 'savings', target: savings });
    await send(tools, '12.34');
    await use('verify_text', { target: "getByRole('status')", equals: 'Sent $12.34' });
    await use('verify_number_change', { name: 'checking', target: checking, by: -12.34 });
    await use('verify_number_change', { name: 'savings', target: savings, by: 12.34 });
  },

  async C3({ use, unique }) {
    const post = (amountCents, expected) =>
      use('verify_http', {
        method: 'POST',
        path: '/api/transfers',
        headers: [{ name: 'Idempotency-Key', value: unique }],
        body: JSON.stringify({ from: 'checking', to: 'savings', amountCents }),
        ...expected,
      });
    await post(2500, { status: 201, bodyMatches: '"id":1,' });
    await post(2500, { status: 201, bodyMatches: '"id":1,' });
    await post(9900, { status: 409 });
    await use('verify_http', { path: '/api/accounts', status: 200, bodyMatches: '"balanceCents":97500\\b' });
  },

  async C4(tools) {
    const { use } = tools;
    await use('browser_navigate', { url: '/' });
    await send(tools, '1000.01');
    await use('verify_text', { target: alert, matches: 'Not enough money' });
    await use('verify_absent', { target: "getByRole('status')" });
    await use('verify_http', { path: '/api/transfers', status: 200, bodyMatches: '^\\[\\]$' });
  },

  async C5(tools) {
    const { use, ref } = tools;
    await use('browser_navigate', { url: '/' });
    await send(tools, '1.11');
    await send(tools, '2.22');
    await use('browser_click', { target: ref('link "History"') });
    await use('verify_count', { target: "getByRole('listitem')", count: 2 });
    await use('verify_text', { target: "getByRole('listitem').first()", matches: '\\$2\\.22' });
  },

  async C6({ use }) {
    await use('browser_resize', { width: 360, height: 640 });
    await use('browser_navigate', { url: '/' });
    await use('verify_state', { target: "getByRole('button', { name: 'Send' })", state: 'enabled' });
    await use('verify_measurement', { expression: 'document.documentElement.scrollWidth <= innerWidth' });
  },
});
