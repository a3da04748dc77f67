import { judge } from '../scripted-judge.js';

const checking = "getByTestId('balance-checking')";
const savings = "getByTestId('balance-savings')";
const sendButton = "getByRole('button', { name: 'Send' })";

const open = { do: 'browser_navigate', url: '/' };
const send = (amount) => [
  { do: 'browser_type', target: "getByRole('textbox', { name: 'Amount' })", text: amount },
  { do: 'browser_click', target: sendButton },
];
const post = (amountCents, expected) => ({
  do: 'verify_http',
  method: 'POST',
  path: '/api/transfers',
  headers: [{ name: 'Idempotency-Key', value: '{{unique}}' }],
  body: JSON.stringify({ from: 'checking', to: 'savings', amountCents }),
  ...expected,
});

await judge({
  C1: [
    open,
    { do: 'verify_text', target: checking, equals: '$1,000.00' },
    { do: 'verify_text', target: savings, equals: '$250.00' },
    { do: 'verify_no_console_errors' },
  ],

  C2: [
    open,
    { do: 'remember_number', name: 'checking', target: checking },
    { do: 'remember_number', name: 'savings', target: savings },
    ...send('12.34'),
    { do: 'verify_text', target: "getByRole('status')", equals: 'Sent $12.34' },
    { do: 'verify_number_change', name: 'checking', target: checking, by: -12.34 },
    { do: 'verify_number_change', name: 'savings', target: savings, by: 12.34 },
  ],

  C3: [
    post(2500, { status: 201, bodyMatches: '"id":1,' }),
    post(2500, { status: 201, bodyMatches: '"id":1,' }),
    post(9900, { status: 409 }),
    { do: 'verify_http', path: '/api/accounts', status: 200, bodyMatches: '"balanceCents":97500\\b' },
  ],

  C4: [
    open,
    ...send('1000.01'),
    { do: 'verify_text', target: "getByRole('alert')", matches: 'Not enough money' },
    { do: 'verify_absent', target: "getByRole('status')" },
    { do: 'verify_http', path: '/api/transfers', status: 200, bodyMatches: '^\\[\\]$' },
  ],

  C5: [
    open,
    ...send('1.11'),
    ...send('2.22'),
    { do: 'browser_click', target: "getByRole('link', { name: 'History' })" },
    { do: 'verify_count', target: "getByRole('listitem')", count: 2 },
    { do: 'verify_text', target: "getByRole('listitem').first()", matches: '\\$2\\.22' },
  ],

  C6: [
    { do: 'browser_resize', width: 360, height: 640 },
    open,
    { do: 'verify_state', target: sendButton, state: 'enabled' },
    { do: 'verify_measurement', expression: 'document.documentElement.scrollWidth <= innerWidth' },
  ],
});
