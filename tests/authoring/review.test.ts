import { expect, test } from 'vitest';
import { damageInFile } from '../../harness/authoring/review/damage/in-file.js';
import { Sources } from '../../harness/authoring/review/damage/sources.js';
import { applyEdits, parseCode } from '../../harness/system/syntax.js';
import { contentsOf, review } from '../support/new-user.js';
import { commands, Project, shellAgent, spec } from '../support/project.js';

const rules = (findings) => findings.map(({ rule }) => rule).toSorted();

test('review reads wiring and oracle', async () => {
  const assertions = [
    { id: 'C1', journey: 'Adding items', route: '/cart', statement: 'a', severity: 'minor' },
    { id: 'C2', journey: 'Export a report', route: '/', statement: 'b', severity: 'minor' },
  ];
  const project = new Project({
    'prd.md':
      '# Shop\n## User journeys\n### 1. Add an item (no login)\n- a step\n### 2. Pay by card\n## Other\n- Not a journey',
    'specs/x.yaml': spec({
      contract: 'k.json',
      validator: shellAgent('exit 1'),
      semantic: { failOn: ['critical'] },
      skills: ['./skill/SKILL.md'],
      validators: { commands: 'c.json', playwright: 's.yaml' },
    }),
    'skill/SKILL.md': '---\nname: skill\n---\nText',
    'k.json': { prd: 'other.md', routes: ['/'], assertions },
    'c.json': commands({ test: 'npm test || true' }),
    's.yaml': { server: { command: 'npm start' }, routes: [{ name: 'home', path: '/' }] },
  });
  const { code, at } = await review(project, '--no-experiments');

  expect([code, rules(at('fault'))]).toEqual([1, ['severity']]);
  expect(rules(at('warning')).join(' ')).toBe(
    'assertion-unasked contract-prd idle-command journey-advisory journey-unchecked no-install route-unlisted route-unvisited skill thin-smoke',
  );
  expect(at('warning').find(({ rule }) => rule === 'journey-unchecked')).toMatchObject({
    file: project.path('prd.md'),
    line: 5,
  });
});

test('review lists unnoticed damage, spares dead code, calls no agent and changes nothing', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ generator: shellAgent('touch "$HOME/started"'), validators: { commands: 'c.json' } }),
    'c.json': commands({ half: 'touch built; test "$(node cli.js 8)" = 4' }),
    'app/cli.js': "console.log(require('./sums.js').half(Number(process.argv[2])));",
    'app/sums.js': `exports.half = half;
      function half(n) {
        if (n < 0) throw new Error('negative');
        return n / 2;
      }
      function forgotten() { return 1; }`,
    'app/old.js': 'function old() { return 1; }\nold();',
  });
  const before = contentsOf(project);
  const { code, at } = await review(project, '--workspace', 'app');

  expect(code).toBe(1);
  expect(at('fault')).toMatchObject([{ rule: 'drop-guard', file: project.path('app/sums.js'), line: 3 }]);
  expect(rules(at('note'))).toEqual(['damage', 'drop-function', 'loads', 'reference-passes', 'seed-fails']);
  expect(at('untried').find(({ rule }) => rule === 'unreached').message).toContain('old.js');
  expect(contentsOf(project)).toEqual(before);
  expect(project.exists('../home/started')).toBe(false);
});

test('a seed that passes, and a solution that fails, are faults', async () => {
  const project = new Project({ 'specs/x.yaml': spec({ requiredFiles: ['seed.txt'] }), 'app/other.txt': '' });
  const { code, at } = await review(project, '--workspace', 'app');

  expect(code).toBe(1);
  expect(at('fault')).toMatchObject([
    { rule: 'seed-passes', ids: ['required-file:seed.txt'] },
    { rule: 'reference-fails', ids: ['required-file:seed.txt'] },
  ]);
});

test.each([
  ['a.tsx', 'export default () => <a onClick={go} />;', ['blank-page', 'drop-handler']],
  ['a.jsx', 'const r = <Route path="/a" />; fetch("/b");', ['break-route']],
  [
    'a.ts',
    'app.get("/a", f); if (url === "/b") go(); const p = { "/c": 1 };',
    ['break-route', 'break-route', 'break-route'],
  ],
  ['a.ts', 'function f(n?: number) { if (!n) return; if (n > 1) throw e; }', ['drop-function', 'drop-guard']],
  [
    'a.html',
    '<body><a onclick="go()">a</a><script>a.addEventListener("click", go)</script></body>',
    ['blank-page', 'drop-handler', 'drop-handler'],
  ],
  ['a.vue', '<template>\n<a @click="go" />\n</template>', ['blank-page', 'drop-handler']],
  ['a.py', 'def f(a):\r\n\r\n    return a\r\n', ['drop-function']],
  ['a.sh', '#!/bin/sh\necho a', ['empty-file']],
])('the damage to %s %j', (file, text, kinds) => {
  const damage = damageInFile(file, text, () => true);
  expect(damage.map(({ kind }) => kind)).toEqual(kinds);
  for (const each of damage) {
    expect(applyEdits(text, [each])).not.toBe(text);
    if (/sx?$/.test(file)) expect(parseCode(applyEdits(text, [each]), file)).toBeDefined();
  }
});

test("files are reached from a page, a manifest and a framework's folders", () => {
  const files = {
    'package.json': '{ "scripts": { "start": "node server.js" } }',
    'server.js': '',
    'index.html': '<script src="/src/main.tsx"></script>',
    'src/main.tsx': "import './cart';",
    'src/cart/index.ts': '',
    'app/admin/page.tsx': '',
    'src/orphan.ts': "import './friend';",
    'src/friend.ts': '',
  };
  const { reached } = new Sources(new Project(files).root, Object.keys(files), '');
  expect(Object.keys(files).filter((file) => !reached.has(file))).toEqual(['src/orphan.ts', 'src/friend.ts']);
});

test.each([
  ['an API', { requests: [{ name: 'list', path: '/api' }] }, []],
  [
    'guards',
    {
      routes: [
        { name: 'a', path: '/a', status: 403 },
        { name: 'b', path: '/b', redirectsTo: '/login' },
        { name: 'c', path: '/c' },
      ],
    },
    ['Pages are loaded, but nothing clicks or types.', 'Any page that renders passes for /c.'],
  ],
])('review asks for no page text in a smoke file of %s', async (_, smoke, expected) => {
  const project = new Project({
    'specs/x.yaml': spec({ validators: { playwright: 's.yaml' } }),
    's.yaml': { server: { command: 'node server.js' }, ...smoke },
  });
  const { findings } = await review(project, '--no-experiments');
  expect(
    findings
      .filter(({ rule }) => rule === 'thin-smoke')
      .map(({ message }) => message)
      .toSorted(),
  ).toEqual(expected.toSorted());
});
