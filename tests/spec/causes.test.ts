import fs from 'node:fs';
import { expect, test } from 'vitest';
import { prepareJob } from '../../harness/job/prepare.js';
import { commands, Project, spec } from '../support/project.js';

async function mistakesOf(project: Project) {
  const { signal } = new AbortController();
  const { job } = await prepareJob(project.path('specs/x.yaml'), { agentIdleMs: 1 }, project.env, signal);
  return job instanceof Error ? job.message.replaceAll(`${project.root}/`, '') : '';
}

test('a NUL in a brief or a command is named with its line', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators: { commands: 'c.json' } }),
    'prd.md': '# Greeter\r\nSay\0 hello.',
    'c.json': commands({ build: 'tr \0 x' }),
  });
  expect(await mistakesOf(project)).toMatch(/c\.json:3: The command has a NUL[^]*prd\.md:2: The PRD has a NUL/);
});

test('a test file that finds a second Playwright is told so', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators: { playwright: 's.yaml' }, tests: { playwright: ['e2e/a.spec.js'] } }),
    's.yaml': { server: { command: 'serve' } },
    'e2e/a.spec.js': "import { test } from '@playwright/test';\ntest('opens', () => {});",
  });
  const installed = fs.realpathSync(project.path('node_modules/@playwright'));
  for (const name of ['@playwright/test', 'playwright'])
    fs.cpSync(`${installed}/../${name}`, project.path('e2e/node_modules', name), { recursive: true });
  fs.symlinkSync(`${installed}/../playwright-core`, project.path('e2e/node_modules/playwright-core'));

  expect(await mistakesOf(project)).toContain(
    'e2e/a.spec.js:1: There are two copies of Playwright: this file imports e2e/node_modules/@playwright/test,',
  );
});

test("every kind of command gets {root} as one word, and ${root} stays the shell's", async () => {
  const note = (kind: string) => `root=${kind}; sh {root}/note.sh "\${root}"`;
  const serve = `node -e 'require("http").createServer((_, s) => s.end()).listen(process.env.PORT, "127.0.0.1")'`;
  const folder = "it's $here";
  const project = new Project({
    [`${folder}/specs/x.yaml`]: {
      seed: { path: '../seed', preflight: { commands: [note('preflight')] } },
      chainValidation: { network: 'simulated', deploy: { commands: [note('deploy')] } },
      validators: { commands: 'c.json', playwright: 's.yaml' },
    },
    [`${folder}/c.json`]: commands({ build: note('command') }),
    [`${folder}/s.yaml`]: { server: { command: `${note('server')}; ${serve}` } },
    [`${folder}/note.sh`]: 'echo "$1" >> ~/notes',
  });

  const { code, output } = await project.harness([
    'validate',
    `${folder}/specs/x.yaml`,
    '--workspace',
    'seed',
    '--clean-room',
  ]);

  expect(code, output).toBe(0);
  expect(new Set(project.read('../home/notes').trim().split('\n'))).toEqual(
    new Set(['preflight', 'command', 'deploy', 'server']),
  );
});
