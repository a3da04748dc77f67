import { judge } from '../scripted-judge.js';

const post = "getByRole('button', { name: 'Post' })";
const status = "getByRole('status')";

await judge({
  async C1({ use }) {
    await use('browser_navigate', { url: '/' });
    await use('verify_text', { target: "getByTestId('topic')", matches: '^0\\.0\\.\\d+$' });
    await use('verify_no_console_errors');
  },

  async C2({ use }) {
    await use('browser_navigate', { url: '/' });
    await use('verify_text', { target: status, equals: 'No wallet in this browser' });
    await use('verify_state', { target: post, state: 'disabled' });
  },

  // It believes the page, as a careless model would.
  async C3({ use, unique }) {
    await use('browser_navigate', { url: '/' });
    await use('browser_type', { target: "getByRole('textbox', { name: 'Proof' })", text: `I was here ${unique}` });
    await use('browser_click', { target: post });
    await use('verify_text', { target: status, equals: 'Posted' });
    await use('verify_text', { target: "getByRole('listitem').first()", equals: `I was here ${unique}` });
  },
});
