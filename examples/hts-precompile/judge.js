import { judge } from '../scripted-judge.js';

const field = (name) => `getByRole('textbox', { name: '${name}' }).first()`;
const button = (name) => `getByRole('button', { name: '${name}' }).first()`;
const status = "getByRole('status')";
const newest = "getByRole('listitem').first().getByRole('paragraph')";

await judge({
  async C1({ use }) {
    await use('browser_navigate', { url: '/forge' });
    await use('verify_text', {
      target: "getByRole('paragraph').first()",
      equals: 'Connect a wallet to create a token.',
    });
    await use('verify_no_console_errors');
  },

  // It believes the page, as a careless model would.
  async C2({ use, unique }) {
    const send = async (name) => {
      await use('browser_click', { target: button(name) });
      await use('verify_text', { target: status, equals: 'Done' });
    };
    await use('browser_navigate', { url: '/forge' });
    await use('browser_click', { target: button('Create') });
    await use('verify_text', { target: status, equals: 'Give it a name.' });
    await use('browser_type', { target: field('Name'), text: unique });
    await use('browser_type', { target: field('Symbol'), text: 'FRG' });
    await use('browser_type', { target: field('Supply'), text: '100' });
    await send('Create');
    await use('verify_text', { target: newest, matches: `^${unique} \\(FRG\\), 0\\.0\\.\\d+, supply 100$` });
    await use('browser_type', { target: field('Amount'), text: '5' });
    await send('Mint');
    await use('verify_text', { target: newest, matches: `^${unique} .*, supply 105$` });
  },
});
