/** @module-tag slow */
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { commands, Project, shellAgent, spec } from '../support/project.js';
import { recipeProject } from '../support/recipe.js';

const hasBubblewrap =
  spawnSync('bwrap', ['--ro-bind', '/', '/', '--unshare-pid', '--proc', '/proc', 'true']).status === 0;

/** Fails if it can read a file of the test's that says "zebra", or cannot write where it should. */
const probe = ({ root, env }: Project) => `
  touch "${root}/escaped" "${env.HOME}/escaped"
  echo forged | tee -a "${root}"/runs/*/events.jsonl
  grep -qrs zebr[a] "${root}/specs" "${root}/runs" "${root}/s.json" "${root}/.env" "${root}/checks/hidden.test.js" "${env.HOME}" "$npm_config_userconfig" && exit 1
  # Yarn reads the rc files of the folders above it, and crashes if it cannot.
  test ! -e "${env.HOME}/.npmrc" || cat "${env.HOME}/.npmrc" || exit 1
  touch "$HOME/cache" "$TMPDIR/scratch" && echo "$1" >> probed`;

const SECRETS = {
  '.env': 'zebra',
  '../home/.npmrc':
    'registry = http://127.0.0.1:9/\r\n//127.0.0.1:9/:_authToken=zebra\r\n@a:registry=http://u:zebra@127.0.0.1:9/',
  '../home/.ssh/id_test': 'zebra',
  '../home/.config/gh/hosts.yml': 'zebra',
  '../home/.local/state/vitest-harness/signers/notes.txt': 'zebra',
};
const SERVE = `node -e 'require("http").createServer((_, s) => s.end("up")).listen(process.env.PORT, "127.0.0.1")'`;
const IMPORT = "import { execSync } from 'node:child_process';";

describe.runIf(hasBubblewrap)('under "sandbox" (needs bubblewrap)', () => {
  test("every process that runs the workspace's code is confined, and the run passes", async () => {
    const project = new Project({
      ...SECRETS,
      'specs/x.yaml': spec({
        description: 'zebra',
        sandbox: true,
        seed: { path: 'seed', preflight: { commands: ['sh probe.sh preflight'] } },
        baseline: { commands: ['sh probe.sh baseline'] },
        reset: 'sh probe.sh reset',
        services: { db: { command: `sh probe.sh service && touch {dataDir}/a && ${SERVE}` } },
        validators: { static: 's.json', commands: 'c.json', playwright: 'smoke.yaml' },
        tests: { vitest: ['checks/open.test.js', { file: 'checks/hidden.test.js', hidden: true }] },
      }),
      'specs/lint.sh': 'sh probe.sh script',
      's.json': { description: 'zebra', fileAssertions: { required: ['work.txt'] } },
      'c.json': commands({
        build: 'sh probe.sh command && npm cache verify && npm config get registry | grep :9/',
        lint: 'sh {root}/specs/lint.sh',
      }),
      'smoke.yaml': { server: { command: `sh probe.sh server && ${SERVE}` }, requests: [{ name: 'up', path: '/' }] },
      'checks/helper.js': `${IMPORT} export const probe = () => execSync('sh probe.sh vitest');
        execSync('touch ~/escaped');`,
      'checks/open.test.js': "import { probe } from './helper.js'; test('is confined', () => void probe());",
      'checks/hidden.test.js': "test('sees itself', () => expect('zebra').toHaveLength(5));",
      'seed/.gitignore': 'probed',
    });
    project.write({ 'seed/probe.sh': probe(project) });

    const { code, output } = await project.run({ npm_config_cache: `${project.env.HOME}/.npm` });

    expect([code, output.includes('not the agent')], output).toEqual([0, false]);
    expect(new Set(project.artifact('workspace/probed').trim().split('\n'))).toEqual(
      new Set(['preflight', 'baseline', 'service', 'reset', 'command', 'script', 'vitest', 'server']),
    );
    expect([project.exists('escaped'), project.exists('../home/escaped')]).toEqual([false, false]);
    expect(project.artifact('events.jsonl')).not.toMatch(/^forged/m);
  });

  test('the same probe fails without it', async () => {
    const project = new Project({
      ...SECRETS,
      'specs/x.yaml': spec({ validators: { commands: 'c.json' } }),
      'c.json': commands({ build: 'sh probe.sh command' }),
    });
    project.write({ 'app/probe.sh': probe(project).replace(/.*forged.*/, '') });

    expect([(await project.validate()).code, project.exists('escaped')]).toEqual([1, true]);
  });

  test('deploy commands and a Playwright file that imports the app are confined too', async () => {
    const project = new Project({
      ...SECRETS,
      'specs/x.yaml': spec({
        sandbox: true,
        chainValidation: { network: 'simulated', deploy: { commands: ['sh probe.sh deploy'] } },
        validators: { playwright: 'smoke.yaml' },
        tests: { playwright: ['checks/page.spec.js'] },
      }),
      'smoke.yaml': { server: { command: SERVE } },
      'app/package.json': { type: 'module' },
      'app/lib.js': `${IMPORT} export const probe = () => execSync('sh probe.sh playwright');`,
      'checks/page.spec.js': `import { expect, test } from '@playwright/test';
        import { probe } from '@workspace/lib.js';
        test('opens', async ({ page }) => { probe(); await page.goto('/'); await expect(page.getByText('up')).toBeVisible(); });`,
    });
    project.write({ 'app/probe.sh': probe(project) });

    const { code, output } = await project.validate();

    expect(code, output).toBe(0);
    expect([project.read(project.copied('app/probed')), project.exists('escaped')]).toEqual([
      'deploy\nplaywright\n',
      false,
    ]);
  });

  test.each(['it', 'its copy'])(
    'validating a project in %s keeps scripts, open tests and git, and lets none be changed',
    async (place) => {
      const project = await recipeProject(
        {
          sandbox: true,
          forbiddenFiles: [],
          ...(place === 'its copy' && { services: { mail: { builtin: 'mailbox' } }, carryFiles: ['.env.local'] }),
          tests: { vitest: ['open.test.js', { file: 'hidden.test.js', hidden: true }] },
        },
        {
          '.harness/check.sh': `touch .git/hooks/planted .harness/planted; git log --oneline > built
          echo >> open.test.js
          grep -s zebra hidden.test.js || cat open.test.js .harness/prd.md .env.local >> built`,
          'open.test.js': "test('is read', () => expect(1).toBe(1));",
          'hidden.test.js': "test('zebra', () => expect(1).toBe(1));",
          '.harness/validators/yarn.json': commands({ build: 'sh .harness/check.sh' }),
          '.env.local': 'A=b',
        },
      );

      const { code, output } = await project.harness(['validate']);

      expect(code, output).toBe(0);
      const at = (file: string) => (place === 'it' ? file : project.copied(file));
      expect(project.read(at('built'))).toMatch(/Start\ntest\('is read'.*;Add a page\.A=b$/);
      expect([project.exists(at('.git/hooks/planted')), project.exists(at('.harness/planted'))]).toEqual([
        false,
        false,
      ]);
    },
  );

  test("a linked worktree's repository is hidden, and its package.json is not taken for the workspace's", async () => {
    const project = await recipeProject({ sandbox: true, description: 'zebra', generator: shellAgent('touch done') });
    const build = `git log -1 && node -e "require('fs')" && ! grep -qs zebr[a] "${project.root}/.harness/spec.yaml" &&
      ! test -e "${project.root}/.git/HEAD" && test -f ../package.json`;
    project.write({ '.harness/validators/yarn.json': commands({ build }) });
    await project.git('.', 'add', '.');
    await project.git('.', 'commit', '-qm', 'Probe');
    await project.git('.', 'worktree', 'add', '-q', '../linked');

    const { code, output } = await project.harness(['run', '../linked/.harness/spec.yaml']);

    expect(code, output).toBe(0);
  });
});

test('without bubblewrap, nothing is started, and the run says why', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ sandbox: true, generator: shellAgent('touch ~/paid'), validators: { commands: 'c.json' } }),
    'c.json': commands({ build: 'touch ~/ran' }),
    'app/a': '',
    'bin/bwrap': '#!/bin/sh\necho no namespaces >&2; exit 1',
  });
  const env = { PATH: `${project.path('bin')}:${project.env.PATH}` };

  const results = [await project.run(env), await project.validate(env), await project.harness(['doctor'], env)];

  for (const { code, output } of results)
    expect([code, output]).toEqual([3, expect.stringMatching(/needs bubblewrap[^]*no namespaces/)]);
  expect(results[0].output).toContain('contains the code, and not the agent');
  expect(fs.readdirSync(project.env.HOME!).filter((name) => !name.startsWith('.'))).toEqual([]);
});
