/** @module-tag slow */
import { expect, test } from 'vitest';
import { describeChecks } from '../../harness/loop/prompts/check-list.js';
import { groupByCause } from '../../harness/model/causes.js';
import { SERVER_OUTPUT } from '../../harness/model/check.js';
import { Stacks } from '../../harness/tiers/evidence/stacks.js';
import { Project, shellAgent, spec } from '../support/project.js';
import { FILLER, webApp } from '../support/web-app.js';

/** Every place of the script's first line is line 3 of its source. */
const MAP = JSON.stringify({ version: 3, sources: ['webpack://app/./src/cart.ts'], names: [], mappings: 'AAEA' });
const mapped = (code: string) => `${code}\n//# sourceMappingURL=data:application/json;base64,${btoa(MAP)}`;
const breaks = (error: string) => ({
  handler: `({ url }, response) => { console.error(url, new ${error}); response.writeHead(500).end('{"error":"no table"}'); }`,
});

const OWN_TEST = `import { expect, test } from '@playwright/test';
test('saves', async ({ page }) => {
  await page.goto('/form');
  await page.getByRole('button').click();
  await expect(page.getByText('Saved')).toBeVisible({ timeout: 500 });
});`;

test("a repair prompt has each cause once, with the page and the server's part, and nothing of a hidden check", async () => {
  const calls = `${FILLER}<script>fetch('/api/orders')</script>`;
  const project = new Project({
    'specs/x.yaml': spec({
      generator: shellAgent(
        'ls .harness-context/evidence > "$HOME/files"; cat .harness-context/evidence/*.log > "$HOME/logs"; date +%N > a',
      ),
      maxAttempts: 2,
      retryFailures: false,
      validators: { playwright: 'smoke.yaml' },
      tests: { playwright: ['own.spec.ts', 'common/own.spec.ts'] },
    }),
    'own.spec.ts': OWN_TEST,
    'common/package.json': { type: 'commonjs' },
    'common/own.spec.ts': OWN_TEST,
    'smoke.yaml': {
      server: { command: 'node server.cjs' },
      ignoreErrors: ['mere noise'],
      requests: [{ name: 'quiet', path: '/unseen', hidden: true }],
      routes: [
        { name: 'a', path: '/old' },
        { name: 'secret', path: '/secret', hidden: true },
        { name: 'b', path: '/b' },
        { name: 'cart', path: '/cart' },
      ],
    },
    'seed/server.cjs': webApp({
      '/old': {
        handler:
          "(_, response) => response.writeHead(302, { location: '/a', 'set-cookie': 'sid=classified; Path=/old' }).end()",
      },
      '/a': calls,
      '/b': calls,
      '/api/orders': breaks("RangeError('orders has no column total')"),
      '/api/save': breaks("TypeError('the upload folder is missing')"),
      '/secret': breaks("Error('classified')"),
      '/unseen': breaks("Error('classified')"),
      '/form': `<button onclick="console.error('mere noise'); fetch('/api/save', { method: 'POST' })">Save it</button>`,
      '/cart': `${FILLER}key-0123456789<script src="/cart.js"></script>`,
      '/cart.js': { handler: `(_, response) => response.end(${JSON.stringify(mapped('null.total'))})` },
    }),
  });

  await project.run({ SHOP_API_KEY: 'key-0123456789' });

  const prompt = project.artifact('prompts/repair-attempt-2.txt');
  expect(prompt.match(/orders has no column total/g), prompt).toHaveLength(1);
  expect(prompt).toMatch(/FAIL playwright:route:b:console\s+.*Same cause as playwright:route:a:console/);
  expect(prompt).toMatch(/\/old → http.*\/a\n[^]*GET .*\/api\/orders → 500 \{"error":"no table"\}[^]*heading "A page/);
  expect(prompt).toMatch(/does not send to that address:\s+sid; Domain=\S+; Path=\/old\n/);
  expect(prompt).toContain('src/cart.ts:3:1');
  expect(prompt).toMatch(
    /own\.spec\.ts:saves[^]*upload folder is missing[^]*POST .*\/api\/save → 500[^]*button "Save it"/,
  );
  expect(project.evidence('playwright:test:common/own.spec.ts:saves')).toContain('/api/save → 500');
  expect(prompt).not.toContain('mere noise');
  const [files, logs] = ['files', 'logs'].map((name) => project.read(project.env.HOME!, name));
  const named = [...prompt.matchAll(/: \.harness-context\/evidence\/(.*)/g)].map(([, file]) => file);
  expect(
    named.filter((file) => file.endsWith('.png')),
    'none of the page that shows the key',
  ).toHaveLength(2);
  expect(files.split('\n')).toEqual(expect.arrayContaining(named));
  expect(logs).toContain('orders has no column total');
  expect(prompt + logs).not.toMatch(/classified|\/secret|\/unseen|trace\.zip/);
  expect(JSON.stringify(project.report)).toContain('classified');
});

test('a stack on disk is mapped to its source, and framework frames are folded', async () => {
  const project = new Project({ 'app/dist/a.js': mapped('x'), 'outside.js': mapped('x') });
  const frames = [
    `total (${project.path('app/dist/a.js')}:1:1)`,
    `${project.path('outside.js')}:1:1`,
    'next (/app/node_modules/a/a.js:1:1)',
    'run (node:internal/timers:1:1)',
    'main (/app/main.js:1:1)',
  ];

  const text = await new Stacks(project.path('app')).readable(['Error: x', ...frames].join('\n  at '));

  expect(text.split('\n  ')).toEqual([
    'Error: x',
    'at total (src/cart.ts:3:1)',
    `at ${frames[1]}`,
    '… 2 framework frames',
    `at ${frames[4]}`,
  ]);
});

test('failures are grouped by an exception, and never by an assertion that reads alike', () => {
  const messages = ['TypeError: row 1 is null', 'AssertionError: expected 1 to be 2', 'TypeError: row 2 is null'];
  const failures = [...messages, messages[1]].map((message, id) => ({
    id: `t${id}`,
    status: 'fail' as const,
    durationMs: 0,
    message,
  }));

  expect(groupByCause(failures).map(({ id, message }) => `${id} ${message!.includes('Same cause as t0')}`)).toEqual([
    't0 false',
    't2 true',
    't1 false',
    't3 false',
  ]);
});

test('a line that the server logs for every request does not make two causes one', () => {
  const failures = ['TypeError: cart is undefined', 'SqliteError: no such table'].map((error) => ({
    id: error,
    status: 'fail' as const,
    durationMs: 0,
    diagnostics: { [SERVER_OUTPUT]: `Error: telemetry is off\n${error}` },
  }));

  expect(groupByCause(failures)).toEqual(failures);
});

test('the first prompt states alike checks once', () => {
  const page = (about: string, claim: string, hidden = false) => ({
    id: '',
    tier: 'routes',
    about,
    description: `${about} ${claim}.`,
    hidden,
  });
  const checks = [
    { id: '', tier: 'static', description: 'a exists.' },
    ...['/a', '/b'].flatMap((path) => [page(path, 'loads'), page(path, 'renders'), page(path, `shows "${path}"`)]),
    page('/secret', 'loads', true),
  ];

  expect(describeChecks(checks)).toBe(
    '- a exists.\n- Each of /a, /b: loads; renders.\n- /a shows "/a".\n- /b shows "/b".',
  );
});
