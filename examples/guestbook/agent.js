#!/usr/bin/env node
// Stands in for one model in every role, which it tells from the prompt's title.
import { readFileSync, writeFileSync } from 'node:fs';
import { judge } from '../scripted-judge.js';
import { submit } from '../scripted-planner.js';

const prompt = readFileSync(process.argv.at(-1), 'utf8');

const PLAN = {
  assertions: [
    {
      id: 'name-kept',
      statement: 'A name that was signed is listed after a reload.',
      howToVerify: 'Sign with a new name, reload, and read the list.',
      quote: 'the name is still there after a reload',
    },
    {
      id: 'blank-refused',
      statement: 'A name of only spaces is refused, and nothing is listed for it.',
      howToVerify: 'Sign with spaces, then with a name, and count the entries.',
      assumption: true,
    },
  ],
};

const open = { do: 'browser_navigate', url: '/' };
const sign = (text) => ({ do: 'browser_type', target: "getByLabel('Name')", text, submit: true });
const listed = (equals) => ({ do: 'verify_text', target: "getByRole('list')", equals });
const STEPS = {
  'name-kept': [open, sign('First'), open, listed('First')],
  'blank-refused': [open, sign('  '), sign('Second'), { do: 'verify_count', target: 'li', count: 1 }],
};

const page = (isValid) => `<!doctype html>
<title>Guestbook</title>
<h1>Guestbook</h1>
<form><input aria-label="Name" /> <button>Sign</button></form>
<ul></ul>
<script type="module">
  const [form, list] = document.querySelectorAll('form, ul');
  const names = JSON.parse(localStorage.names ?? '[]');
  const show = (name) => list.append(Object.assign(document.createElement('li'), { textContent: name }));
  names.forEach(show);
  form.onsubmit = (event) => {
    event.preventDefault();
    const name = form[0].value;
    if (!${isValid}) return;
    localStorage.names = JSON.stringify([...names, name]);
    names.push(name);
    show(name);
  };
</script>
`;

if (prompt.startsWith('# Plan the checks')) await submit(PLAN);
if (prompt.startsWith('# Guard')) await submit({ assertions: [] });
if (prompt.startsWith('# Judge')) await judge(STEPS);
// The first attempt takes spaces for a name.
const isRepair = prompt.includes('semantic:blank-refused');
writeFileSync('public/index.html', page(isRepair ? 'name.trim()' : 'name'));
