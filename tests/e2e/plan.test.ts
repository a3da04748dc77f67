/** @module-tag slow */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { library } from '../support/library.js';
import { Project, REPO, type Files } from '../support/project.js';

const page = (price: string, more = '') => `<h1>A shop that sells gifts</h1><p id="total">0</p>${more}
  <button onclick="total.textContent = ${price}">Buy</button>`;
const WRAP = `<p id="note">-</p><button onclick="note.textContent = 'Wrapped'">Wrap</button>`;
const LOGIN = `<form id="form" method="post" onsubmit="document.cookie = 'session=1'">
  <label>Password <input type="password"></label><button>Log in</button></form>
  <script>if (document.cookie) form.remove()</script>`;
const planned = (id: string, more: object = {}) => ({ id, statement: `It does ${id}.`, howToVerify: 'Try.', ...more });

/** `plans` has, for the first word of a prompt's title, what the planner submits. `builds` are the pages of each turn. */
async function shop(plans: Record<string, object[]>, builds: string[] = []) {
  const files: Files = {
    'index.html': page('5'),
    'server.cjs': `require('http').createServer((q, s) => s.setHeader('content-type', 'text/html')
      .end(require('fs').readFileSync('index.html'))).listen(process.env.PORT, '127.0.0.1');`,
    '.harness/spec.yaml': { validators: { playwright: '.harness/smoke.yaml' } },
    '.harness/smoke.yaml': { server: { command: 'node server.cjs' } },
    '../agent.yaml': { provider: 'command', command: './agent.mjs', args: ['{promptFile}'] },
    '../agent.mjs': `#!/usr/bin/env node
      import fs from 'node:fs';
      import { judge } from '${REPO}/examples/scripted-judge.js';
      import { submit } from '${REPO}/examples/scripted-planner.js';
      const role = /\\w+/.exec(fs.readFileSync(process.argv.at(-1), 'utf8'))[0];
      fs.appendFileSync(new URL('roles', import.meta.url), role + ' ');
      const plans = ${JSON.stringify(plans)};
      if (plans[role]) await submit(...plans[role]);
      const clicking = (name, target, equals) => [{ do: 'browser_navigate', url: '/' },
        { do: 'browser_click', target: "getByText('" + name + "')" }, { do: 'verify_text', target, equals }];
      const steps = { buy: clicking('Buy', '#total', '5'), wrap: clicking('Wrap', '#note', 'Wrapped'),
        guess: clicking('Buy', '#total', '9') };
      if (role === 'Judge') await judge(new Proxy({}, { get: (_, id) => steps[id.split('-')[0]] }));
      const turn = /attempt-(\\d)/.exec(process.env.HARNESS_PROMPT_FILE)[1];
      fs.writeFileSync('index.html', ${JSON.stringify(builds)}[turn - 1]);`,
  };
  return library(files);
}

const AGENT = ['--agent', '../agent.yaml'];

test('the example goes from an empty folder to a green app, with one command', async () => {
  const project = new Project();
  fs.rmSync(project.root, { recursive: true });
  project.write({ 'BRIEF.md': fs.readFileSync(`${REPO}/examples/guestbook/BRIEF.md`) });
  project.runs = '.harness/runs';

  const { code, output } = await project.harness(['run', 'BRIEF.md', `--agent=${REPO}/examples/guestbook/agent.yaml`]);

  expect(code, output).toBe(0);
  expect(output).toMatch(/Assumed.*\n {2}blank-refused[^]*Not checked:[^]*covers: The page should feel friendly/);
  expect(output).not.toContain('uncommitted');
  expect(project.report.history.map(({ failing }) => failing)).toEqual([['semantic:blank-refused'], []]);
  expect(project.artifact('prompts/generator-attempt-1.txt')).toMatch(/Assumed[^]*A name of only spaces/);
});

test('mistakes go back to the planner twice at most, and a brief is planned once', async () => {
  const plan = (more: object) => ({ assertions: [planned('wrap', { quote: 'can be wrapped', ...more })] });
  const wrong = [plan({ quote: 'is wrapped' }), plan({ route: '/invented' })];
  const stubborn = await shop({ Plan: [...wrong, plan({ as: 'nobody' }), plan({})] });
  const args = ['plan', '--task', 'A gift can be wrapped.', ...AGENT];

  expect(await stubborn.harness(args)).toMatchObject({ code: 3, output: expect.stringContaining('nobody') });
  expect(await stubborn.git('.', 'status', '--porcelain')).toBe('');

  const project = await shop({ Plan: [...wrong, plan({})] });
  for (const { code, output } of [await project.harness(args), await project.harness(args)])
    expect([code, output]).toEqual([0, expect.stringContaining('wrap: It does wrap.')]);
  expect(project.read('../roles')).toBe('Plan ');

  project.write({ '../agent.yaml': { provider: 'command', command: 'true', env: { API_KEY: 'k3y-0f-th3-us3r' } } });
  expect(await project.harness(['plan', '--task', 'Other.', ...AGENT])).toMatchObject({
    code: 2,
    output: expect.stringContaining('secret'),
  });
});

test('a run repairs the older behaviour that it broke, and delivers the guard', async () => {
  const plans = {
    Plan: [{ assertions: [planned('wrap', { quote: 'can be wrapped' })] }],
    Guard: [{ assertions: [planned('buy', { kind: 'older' })] }],
  };
  const project = await shop(plans, [page('6', WRAP), page('5', WRAP)]);

  const { code, output } = await project.harness(['run', '--task', 'A gift can be wrapped.', '--plan', ...AGENT]);

  expect(code, output).toBe(0);
  expect(project.report.history.map(({ failing }) => failing)).toEqual([[expect.stringMatching(/^semantic:buy-/)], []]);
  expect(project.read('../roles').match(/Guard/g)).toHaveLength(1);
  expect(await project.git('.', 'diff', '--name-only', 'main', await project.branches())).toMatch(
    /journeys\/buy-\w+\.json\n.*journeys\/buy-\w+\.recording/,
  );
});

test('on a branch, a guard fails only if it held before, and an addition gives a finding', async () => {
  const assertions = [
    planned('buy', { kind: 'older' }),
    planned('guess', { kind: 'older' }),
    planned('guess-more', { kind: 'added' }),
    planned('wrap', { kind: 'claimed', quote: 'Wrap gifts' }),
  ];
  const project = await shop({ Guard: [{ assertions }] });
  // Only the branch has the form, so this user cannot log in on the starting tree.
  const ada = { login: { path: '/', fill: { Password: 'right-one' }, click: 'Log in' } };
  project.write({
    '.harness/spec.yaml': { validators: { playwright: '.harness/smoke.yaml' }, users: { ada } },
    '.harness/smoke.yaml': { server: { command: 'node server.cjs' }, defaults: { timeoutMs: 8000 } },
  });
  await project.git('.', 'commit', '-am', 'Name a user');
  await project.git('.', 'switch', '-c', 'gifts');
  project.write({ 'index.html': page('6', WRAP + LOGIN) });
  await project.git('.', 'commit', '-am', 'Wrap gifts');

  const { code, output } = await project.harness(['validate', '--base', 'main', ...AGENT]);

  expect(code, output).toBe(1);
  const graded = project.report.comparison.filter(({ id }) => id.startsWith('semantic:'));
  expect(Object.fromEntries(graded.map(({ id, result }) => [id.replace(/-\w+$/, ''), result]))).toEqual({
    'semantic:buy': 'broke',
    'semantic:wrap': expect.stringMatching(/passes$/),
  });
  expect(project.artifact('pull-request.md')).toMatch(/Dropped.*: It does guess\./);
  expect(project.artifact('pull-request.md')).toMatch(/added unasked.*guess.*more/);
});

test("an app's journeys are recorded once, and then catch a break with no model", async () => {
  const project = await shop({ Write: [{ assertions: [planned('buy'), planned('guess')] }] });

  const { code, output } = await project.harness(['plan', '--existing', ...AGENT]);

  expect([code, output]).toEqual([0, expect.stringMatching(/Recorded.*\n {2}It does buy.\n\nLeft out.*\n.*guess/)]);
  await project.git('.', 'add', '.');
  await project.git('.', 'commit', '-m', 'Record the journeys');
  project.write({ '../roles': '', 'index.html': page('6') });
  for (const flags of [['--base', 'main'], ['--frozen']]) {
    expect((await project.harness(['validate', ...flags])).code).toBe(1);
    expect(project.failing).toEqual([expect.stringMatching(/^semantic:buy-/)]);
  }
  expect(project.read('../roles')).toBe('');
});
