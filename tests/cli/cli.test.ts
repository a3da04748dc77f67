import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { Project, shellAgent, spec } from '../support/project.js';

test('--help and --version', async () => {
  const project = new Project();
  expect(await project.harness(['--version'])).toMatchObject({ code: 0, stdout: `${manifest.version}\n` });
  expect(await project.harness(['run', '--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('harness run [SPEC]'),
  });
  const { stdout } = await project.harness(['promote', '--help']);
  expect(stdout).toContain('--force');
  expect(stdout).not.toContain('--max-attempts');
  expect((await project.harness(['hook', '--fast'])).code).toBe(1);
});

test.each([
  ['frobnicate x', 'no command "frobnicate"'],
  ['run specs/x.yaml --max-attempts 1.5', '--max-attempts must be a whole number'],
  ['run specs/x.yaml --fast', "Unknown option '--fast'"],
  ['status --force', "Unknown option '--force'"],
  ['hook install --fast', "Unknown option '--fast'"],
  ['run specs/x.yaml --run-cmd=', '--run-cmd is empty'],
  ['validate specs/x.yaml', 'needs --workspace'],
  ['validate specs/x.yaml --workspace nowhere', 'is not a folder'],
  ['run specs/x', 'Did you mean specs/x.yaml?'],
  ['doctor x', 'Did you mean specs/x.yaml?'],
  ['review', 'This folder has specs/x.yaml.'],
  ['run specs/y.yaml', 'specs/y.yaml:1: The file does not exist.'],
])('`harness %s` exits with 2 and starts nothing', async (line, message) => {
  const project = new Project({ 'specs/x.yaml': spec({ requiredFiles: ['a'], generator: shellAgent('true') }) });

  const { code, stderr } = await project.harness(line.split(' '));

  expect({ code, hasRuns: project.exists('runs') }).toEqual({ code: 2, hasRuns: false });
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/\bat .*\.js/);
});

test('a misspelt smoke file is one mistake, whatever needs its server', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators: { playwright: 'smoke.yml' }, tests: { playwright: ['a.spec.ts'] } }),
    'a.spec.ts': "import { test } from '@playwright/test';\ntest('a', () => {});",
  });

  const { code, stdout } = await project.harness(['doctor', '--recipe-only']);

  expect(code).toBe(2);
  expect(stdout).toContain('"smoke.yml", which does not exist');
  expect(stdout).not.toContain('needs a server');
});

test('validate checks the project that holds the spec, where only a file that would ship is forbidden', async () => {
  const project = new Project({
    'specs/x.yaml': { forbiddenFiles: ['**/*.log'], secretScan: { failOnFiles: ['.env'] } },
    '.gitignore': '.env',
    '.env': 'A=1',
    'debug.log': '',
  });
  await project.git('.', 'init');

  const { code, stdout } = await project.harness(['validate', 'specs/x.yaml', '--workspace', '.']);

  expect(code).toBe(1);
  expect(project.failing).toEqual(['forbidden-file:**/*.log']);
  expect(stdout).toMatch(/forbids it.*\n +debug\.log\n/);
  expect(await project.git('.', 'status', '--short')).not.toContain('runs');
});
