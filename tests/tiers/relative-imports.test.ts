/** @module-tag slow */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Project, shellAgent, specWithoutRetry, type Files } from '../support/project.js';

const RIGHT = 'export const add = (a, b) => a + b;';
const WRONG = 'export const add = () => 0;';
const ADDS = "test('adds', () => expect(add(2, 3)).toBe(5));";
const ESM = { type: 'module' };

/** Each file gets `add` from the app in another way. */
const FORMS: Record<string, string> = {
  'static.test.js': "import { add } from '../seed/src/add.js';",
  'dynamic.test.js': "const { add } = await import('../seed/src/add.js');",
  'extensionless.test.ts': "import { add } from '../seed/src/typed';",
  'js-for-ts.test.ts': "import { add } from '../seed/src/typed.js';",
  'alias.test.ts': "import { add } from '@/typed';",
  'helper.test.js': "import { add } from './helper.js';",
  'require.test.js': "const { add } = require('../seed/src/common.cjs');",
  'required-helper.test.js': "const { add } = require('./helper.cjs');",
  'mock.test.js': `import { add } from '../seed/src/uses-zero.js';
    vi.mock('../seed/src/zero.js', () => ({ zero: 0 }));`,
};

function sources(folder: string, body: string): Files {
  return {
    [`${folder}/package.json`]: ESM,
    [`${folder}/src/add.js`]: `export const add = (a, b) => ${body};`,
    [`${folder}/src/typed.ts`]: `export const add = (a: number, b: number) => ${body};`,
    [`${folder}/src/common.cjs`]: `exports.add = (a, b) => ${body};`,
    [`${folder}/src/zero.js`]: 'export const zero = 1;',
    [`${folder}/src/uses-zero.js`]: `import { zero } from './zero.js'; export const add = (a, b) => zero + ${body};`,
  };
}

const WORKSPACES = [
  { status: 'fail', checkout: 'a + b', workspace: '0' },
  { status: 'pass', checkout: '0', workspace: 'a + b' },
];

test.each(WORKSPACES)(
  'every form of import gives the workspace its $status',
  async ({ status, checkout, workspace }) => {
    const files = Object.keys(FORMS).map((name) => `checks/${name}`);
    const project = new Project({
      'specs/x.yaml': specWithoutRetry({ tests: { vitest: files } }),
      ...Object.fromEntries(Object.entries(FORMS).map(([name, code]) => [`checks/${name}`, `${code}\n${ADDS}`])),
      'checks/helper.js': "export { add } from '../seed/src/add.js';",
      'checks/helper.cjs': "module.exports = require('../seed/src/common.cjs');",
      'tsconfig.json': { extends: './base' },
      'base.json': { compilerOptions: { paths: { '@/*': ['./seed/src/*'] } } },
      ...sources('seed', checkout),
      ...sources('app', workspace),
    });

    await project.validate();

    expect(project.statuses).toEqual(Object.fromEntries(files.map((file) => [`test:${file}:adds`, status])));
    for (const id of project.failing) expect(project.evidence(id)).toContain('expected +0 to be 5');
  },
);

test.each(WORKSPACES)('Playwright files give the workspace its $status', async ({ status, checkout, workspace }) => {
  const files = ['checks/a.spec.ts', 'checks/b.spec.cjs'];
  const project = new Project({
    'specs/x.yaml': specWithoutRetry({ validators: { playwright: 'smoke.yaml' }, tests: { playwright: files } }),
    'smoke.yaml': { server: { command: 'node server.cjs' } },
    'app/server.cjs': "require('http').createServer((_, response) => response.end()).listen(process.env.PORT);",
    'checks/a.spec.ts': `import { test, expect } from '@playwright/test';\nimport { add } from './helper';\n${ADDS}`,
    'checks/helper.ts': "export * from '../seed/src/typed.js';",
    'checks/b.spec.cjs': `const { test, expect } = require('@playwright/test');
      const { add } = require('../seed/src/common.cjs');\n${ADDS}`,
    ...sources('seed', checkout),
    ...sources('app', workspace),
  });

  await project.validate();

  expect(files.map((file) => project.statuses[`playwright:test:${file}:adds`])).toEqual([status, status]);
  for (const id of project.failing) expect(project.evidence(id)).toContain('Received: 0');

  fs.rmSync(project.path('app/src/typed.ts'));
  expect((await project.validate()).code).toBe(1);
  expect(project.evidence('playwright:test:checks/a.spec.ts:adds')).toContain('app/src/typed.js');
});

test.each([
  ['the project', { seed: undefined, baseline: { commands: [{ name: 'install', command: 'true' }] } }],
  ['a local repository', { seed: { repo: '.' } }],
])('an agent can neither break the app nor weaken a helper when the seed is %s', async (_, keys) => {
  const project = new Project({
    'specs/x.yaml': specWithoutRetry({
      ...keys,
      maxAttempts: 1,
      tests: { vitest: ['checks/sum.test.js', 'src/add.test.js', 'checks/deleted.test.js'] },
      generator: shellAgent(
        `echo '${WRONG}' > src/add.js; echo 'export const sum = 0' > checks/expected.js; rm src/old.js`,
      ),
    }),
    '.gitignore': 'node_modules\nruns',
    'src/add.js': RIGHT,
    'src/old.js': RIGHT,
    'src/add.test.js': `import { add } from './add.js';\n${ADDS}`,
    'checks/deleted.test.js': `import { add } from '../src/old.js';\n${ADDS}`,
    'checks/expected.js': 'export const sum = 5;',
    'checks/sum.test.js': `import { add } from '../src/add.js';
      import { sum } from './expected.js';
      test('adds', () => expect(add(2, 3)).toBe(sum));`,
  });
  await project.git('.', 'init');
  await project.git('.', 'add', '.');
  await project.git('.', 'commit', '-m', 'start');

  const { code, stdout } = await project.run();

  expect(code).toBe(1);
  for (const id of ['checks/sum.test.js', 'src/add.test.js', 'checks/deleted.test.js'])
    expect(stdout).toContain(`test:${id}:adds`);
});

test('a module that the agent creates passes, in the clean room too, while the user edits their checkout', async () => {
  const project = new Project({
    'specs/x.yaml': specWithoutRetry({
      tests: { vitest: ['checks/a.test.js'] },
      generator: shellAgent(`echo '${RIGHT}' > src/new.js; echo 'edited(' > ../../../seed/src/old.js`),
    }),
    'seed/src/old.js': '',
    'checks/a.test.js': `import '../seed/src/old.js';\nimport { add } from '../seed/src/new.js';\n${ADDS}`,
  });

  expect((await project.run()).code).toBe(0);
  expect(project.statuses).toMatchObject({ 'test:checks/a.test.js:adds': 'pass', 'harness:clean-room': 'pass' });
});

test('an import that cannot be redirected is refused, with its line and a remedy', async () => {
  const project = new Project({
    'specs/x.yaml': specWithoutRetry({ seed: { path: '.' }, tests: { vitest: ['acceptance/a.test.js'] } }),
    'package.json': { ...ESM, imports: { '#add': './src/add.js' } },
    'src/add.js': RIGHT,
    'packages/core/index.js': RIGHT,
    'acceptance/maybe.js': '',
    'tests/esm.js': "import '../src/add.js';",
    'app/a': '',
    'acceptance/a.test.js': `test('a', async () => {
      await import('./maybe.js');
      await import('../src/' + name);
      await import('#add');
      await import('core');
      new Worker(new URL('../src/add.js', import.meta.url));
      require('../tests/esm.js');
    });`,
  });
  fs.symlinkSync('../packages/core', project.path('node_modules/core'));

  const { code, stderr } = await project.validate();

  expect(code).toBe(2);
  expect(stderr).toMatch(/a\.test\.js:2: .*could be the app's code or a helper[^]*@workspace\/acceptance\/maybe\.js/);
  expect(stderr).toMatch(/a\.test\.js:3: .*is computed/);
  for (const line of [4, 5, 6]) expect(stderr).toMatch(new RegExp(`a\\.test\\.js:${line}: .*leads to your checkout`));
  expect(stderr).toMatch(/esm\.js:1: .*require\(\)/);
});

test('a computed path that turns out to lead to the checkout fails', async () => {
  const project = new Project({
    'specs/x.yaml': specWithoutRetry({ tests: { vitest: ['checks/a.test.js'] } }),
    'seed/add.js': RIGHT,
    'app/add.js': RIGHT,
    'checks/a.test.js': `test.each(['workspace', 'checkout'])('%s', async (name) => {
      const folder = name === 'workspace' ? process.env.HARNESS_APP_DIR : '../seed';
      expect((await import(folder + '/add.js')).add(2, 3)).toBe(5);
    });`,
  });

  await project.validate();

  expect(project.failing).toEqual(['test:checks/a.test.js:checkout']);
  expect(project.evidence(project.failing[0])).toContain('not in the workspace');
});

test('a file that could be app code is never taken for a helper', async () => {
  const unclear = {
    'src/in-source.js': "if (import.meta.vitest) await import('vitest');",
    'top-level.js': "if (import.meta.vitest) await import('vitest');",
    'src/app/test/page.js': '',
    'validators/email.js': '',
  };
  const helpers = { 'tests/a.js': '', 'src/__fixtures__/a.js': '', 'support/a.js': "import 'vitest';" };
  const imports = Object.keys({ ...unclear, ...helpers }).map((file) => `import '../${file}';`);
  const project = new Project({
    'specs/x.yaml': specWithoutRetry({ seed: { path: '.' }, tests: { vitest: ['validators/a.test.js'] } }),
    'validators/a.test.js': `${imports.join('\n')}\ntest('a', () => {});`,
    ...unclear,
    ...helpers,
  });

  const { code, stderr } = await project.run();

  expect(code).toBe(2);
  expect([...stderr.matchAll(/"\.\.\/(.*)" could be/g)].map(([, file]) => file)).toEqual(Object.keys(unclear));
});
