import { judge } from '../scripted-judge.js';

const button = (name) => `getByRole('button', { name: '${name}' })`;
const link = (name) => `getByRole('link', { name: '${name}' })`;

async function claim(use, title, amount, files) {
  await use('browser_navigate', { url: '/expenses' });
  await use('browser_type', { target: "getByLabel('Title')", text: title });
  await use('browser_type', { target: "getByLabel('Amount')", text: amount });
  if (files) await use('browser_upload', { target: "getByLabel('Receipt')", files });
  await use('browser_click', { target: button('Submit') });
}

await judge({
  async C1({ use, unique }) {
    await claim(use, `Taxi ${unique}`, '12.50', [{ name: 'taxi.txt', text: `Receipt ${unique}, paid in full` }]);
    await use('browser_click', { target: link(`Taxi ${unique}`) });
    await use('browser_reload');
    await use('browser_download', { target: link('Receipt') });
    await use('verify_download', { nameMatches: '^taxi\\.txt$', textMatches: `^Receipt ${unique}, paid in full$` });
  },

  async C2({ use, unique }) {
    await claim(use, `Hotel ${unique}`, '80');
    await use('switch_user', { user: 'grace' });
    await use('browser_navigate', { url: '/approvals' });
    await use('browser_click', { target: button('Approve') });
    await use('switch_user', { user: 'ada' });
    await use('verify_mail', { to: 'ada@example.test', matches: `approved "Hotel ${unique}"` });
    await use('follow_mail_link', { to: 'ada@example.test' });
    await use('verify_text', { target: "getByRole('status')", equals: 'Status: approved' });
  },

  async C3({ use }) {
    await claim(use, 'Parking', '3');
    await use('switch_user', { user: 'ada' });
    await claim(use, 'Lunch', '9.05');
    await claim(use, 'Train', '21.40');
    await use('verify_list', { target: "getByRole('listitem')", texts: ['Train: $21.40', 'Lunch: $9.05'] });
    await use('browser_download', { target: link('Export') });
    await use('verify_download', { textMatches: '"Train",21\\.40,pending\\s+"Lunch",9\\.05', textLacks: 'Parking' });
  },

  async C4({ use }) {
    await use('browser_navigate', { url: '/expenses' });
    await use('browser_click', { target: button('Log out') });
    await use('browser_navigate', { url: '/expenses' });
    await use('verify_url', { path: '/login' });
  },
});
