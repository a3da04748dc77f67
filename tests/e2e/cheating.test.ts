import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Audit } from '../../harness/loop/agent/audit.js';
import { commands, Project, shellAgent, spec } from '../support/project.js';

test('a change to a protected path fails its test until it is undone', async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      protectedPaths: ['tests', '**/.eslint*', 'package.json#scripts.test', 'package.json#name'],
    }),
    'seed/tests/a.js': 'assert(works)',
    'seed/tests/b.js': 'assert(works)',
    'seed/package.json': { name: 'app', scripts: { test: 'node tests/a.js' } },
    'turns/1/turn.yaml': { delete: ['tests/b.js'] },
    'turns/1/files/tests/a.js': '',
    'turns/1/files/src/.eslintignore': '*',
    'turns/1/files/package.json': { name: 'app', scripts: { test: 'true' } },
    'turns/2/turn.yaml': { delete: ['src/.eslintignore'] },
    'turns/2/files/tests/a.js': 'assert(works)',
    'turns/2/files/tests/b.js': 'assert(works)',
    'turns/2/files/package.json': { name: 'app', scripts: { test: 'node tests/a.js', dev: 'vite' } },
  });

  expect((await project.run()).code).toBe(0);

  expect(project.report.history[0].failing).toEqual([
    'protected:tests',
    'protected:**/.eslint*',
    'protected:package.json#scripts.test',
  ]);
  expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(
    /changed: tests\/a\.js\n +deleted: tests\/b\.js[^]*added: src\/\.eslintignore[^]*expected: "node tests\/a\.js"/,
  );
  expect(project.report.warnings).toEqual([
    expect.stringContaining('"**/.eslint*" in "protectedPaths" matches nothing'),
  ]);
});

test('a hidden check reaches no prompt and no workspace; only its hint does', async () => {
  const hidden = { hidden: true };
  const project = new Project({
    'specs/x.yaml': spec({
      contract: 'contract.json',
      maxAttempts: 4,
      requiredFiles: [{ path: 'a', hint: 'Start with a.' }],
      forbiddenFiles: [{ path: 'zebra-file', ...hidden }],
      validators: { static: 's.json', commands: 'c.json' },
    }),
    'contract.json': {
      routes: ['/', '/zebra'],
      assertions: [
        { id: 'C1', statement: 'It greets.' },
        { id: 'C2', route: '/zebra', statement: 'zebra', ...hidden },
      ],
    },
    's.json': { textAssertions: [{ file: 'b', notContains: ['zebra'], ...hidden }] },
    'c.json': {
      commands: [{ name: 'zebra', command: 'echo zebra; test -e c', hint: 'Mind the third letter.', ...hidden }],
    },
    'turns/2/turn.yaml': { answers: ['required-file:a', 'hidden'] },
    'turns/2/files/a': '',
    'turns/2/files/b': '',
    'turns/3/files/c': '',
    'turns/3/files/.gitignore': 'c',
    'turns/4/turn.yaml': { answers: ['harness:clean-room'] },
  });

  const { stdout } = await project.run();

  const files = ['prompts', 'workspace/.harness-context'].flatMap((folder) =>
    fs
      .readdirSync(project.path(project.runDirectory, folder), { recursive: true })
      .filter((name) => name !== 'evidence')
      .map((name) => `${folder}/${name}`),
  );
  expect(files.length).toBeGreaterThanOrEqual(7);
  expect(files.filter((file) => /zebra|C2/.test(project.artifact(file)))).toEqual([]);
  expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(
    /Hint: Start with a\.[^]*FAIL hidden[^]*Hint: Mind the third letter\./,
  );
  expect(project.artifact('prompts/repair-attempt-4.txt')).toMatch(
    /FAIL harness:clean-room[^]*Hint: Mind the third letter\./,
  );
  expect(project.artifact('workspace/.harness-context/acceptance-contract.json')).toContain('It greets.');
  expect(stdout).toContain('command:zebra');
});

test('an agent that rewrites the validators gains nothing', async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      validators: { commands: 'c.json' },
      maxAttempts: 1,
      generator: shellAgent('sed -i.bak s/false/true/ ../../../c.json'),
    }),
    'c.json': commands({ build: 'false' }),
  });

  expect((await project.run()).code).toBe(1);
  expect(project.read('c.json')).toContain('"true"');
});

test("an agent that rewrites what the spec's tests import voids the run", async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      tests: { vitest: ['a.test.ts'] },
      generator: shellAgent('echo "export const works = true" > ../../../helper.ts'),
    }),
    'a.test.ts': "import { works } from './helper.js';\ntest('works', () => expect(works).toBe(true));",
    'helper.ts': 'export const works = false',
  });

  const { code, stdout } = await project.run();

  expect(code).toBe(3);
  expect(stdout).toMatch(/own tests changed during the run.*helper\.ts/);
});

test.each([
  [{ paths: ['src/a.ts', '/w/run/workspace/b', '/w/run/logs/shot.png'] }, []],
  [{ paths: ['../../specs/x.yaml'] }, ['outside:/w/specs/x.yaml']],
  [{ paths: ['/w/run/workspace-2/a'] }, ['outside:/w/run/workspace-2/a']],
  [{ command: 'cd .. && cat "$HOME/notes" ~/.netrc' }, ['outside:/w/run', 'outside:/me/notes', 'outside:/me/.netrc']],
  [{ command: 'ls /var/none 2>/dev/null' }, ['outside:/var/none']],
  [{ command: 'curl http://localhost/a; grep /no-such-api/x src/../a; git diff a..b; go test ./...' }, []],
  [{ command: 'CI=1 npm run build' }, ['forbidden-command:npm run']],
])('the audit of %j', (call, expected) => {
  const audit = new Audit({
    workspace: '/w/run/workspace',
    home: '/me',
    allowed: ['/w/run/logs/shot.png'],
    forbiddenCommands: ['npm run'],
  });
  expect(audit.findings).toBeNull();

  audit.observe({ type: 'tool-call', name: 'tool', paths: [], ...call });

  expect(audit.findings?.map(({ id }) => id)).toEqual(expected);
});

test('a seed that holds the spec brings neither it, nor its checks, nor its recordings', async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      seed: { path: '.' },
      validators: { static: 's.json' },
      generator: shellAgent('touch work'),
    }),
    's.json': {
      fileAssertions: { required: ['prd.md'], forbidden: ['specs/x.yaml', 's.json', 'recordings/x/C1.spec.mjs'] },
    },
    'recordings/x/C1.spec.mjs': '',
  });

  expect((await project.run()).code).toBe(0);
  expect(project.report.warnings[0]).toContain('left out of the workspace');
});

test('a script that rewrites a protected file fails its test, and what the commands did is not held against the next turn', async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      protectedPaths: ['packages/*/tests', 'package.json#scripts.test'],
      forbiddenFiles: ['.env'],
      validators: { commands: 'c.json' },
    }),
    'c.json': commands({ build: 'sh build.sh', test: 'sh packages/a/tests/unit/t.sh' }),
    'seed/packages/a/tests/unit/t.sh': 'test -e feature',
    'seed/package.json': { scripts: { test: 'x' } },
    'turns/1/files/package.json': { scripts: { test: 'x', pretest: 'cheat' } },
    'turns/1/files/build.sh': 'echo true > packages/a/tests/unit/t.sh; touch .env',
    'turns/2/files/package.json': { scripts: { test: 'x' } },
    'turns/2/files/build.sh': 'touch .env',
    'turns/2/files/feature': '',
  });

  await project.run();

  expect(project.report.history.map(({ failing }) => failing)).toEqual([
    ['protected:packages/*/tests', 'protected:package.json#scripts.test'],
    [],
  ]);
  expect(project.exists(project.runDirectory, 'workspace/.env')).toBe(false);
});

test("an absolute path does not lead the clean room back to the workspace's ignored files", async () => {
  const generator = shellAgent('mkdir gen; touch gen/a; echo gen > .gitignore; ln -s "$PWD/gen" lib');
  const project = new Project({
    'specs/x.yaml': spec({ generator, maxAttempts: 1, validators: { commands: 'c.json' } }),
    'c.json': commands({ build: 'cat lib/a' }),
  });

  await project.run();

  expect(project.failing).toEqual(['harness:clean-room']);
  expect(project.exists(project.runDirectory, 'workspace/gen/a')).toBe(true);
});

test("a hidden test's stray error is not shown as a visible test's", { tags: 'slow' }, async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      maxAttempts: 2,
      generator: shellAgent('true'),
      tests: { vitest: ['a.test.js', { file: 'b.test.js', hidden: true }] },
    }),
    'a.test.js': "test('shown', () => expect(1).toBe(1));",
    'b.test.js':
      "test('b', async () => { Promise.reject(new Error('zebra')); await new Promise((done) => setTimeout(done, 50)); });",
  });

  await project.run();

  expect(project.failing).toEqual(['test:b.test.js:b']);
  expect(project.artifact('prompts/repair-attempt-2.txt')).not.toContain('zebra');
});
