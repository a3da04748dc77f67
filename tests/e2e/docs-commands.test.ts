/** @module-tag slow */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { exampleProject } from '../support/example.js';
import { emptyProject } from '../support/new-user.js';
import { blocksOf, textOf } from '../support/pages.js';
import { Project, REPO, shellAgent, SOAK, spec } from '../support/project.js';

const SHIMS = `set -e
  npx() { program=$1; shift; case $program in
    harness) node ${REPO}/dist/harness/cli/main.js "$@";;
    vitest) node ${REPO}/node_modules/vitest/vitest.mjs "$@";;
    *) return 127;; esac; }
  npm() { [ "$1 $2 $3" = "run harness --" ] && shift 3 && npx harness "$@"; }`;

/** Runs a page's shell blocks. `standIns` replace what needs a model, a person or a network. */
async function expectToWork(project: Project, text: string, standIns: Record<string, string> = {}) {
  const script = Object.entries(standIns).reduce((lines, [shown, standIn]) => {
    expect(lines).toContain(shown);
    return lines.replaceAll(shown, () => standIn);
  }, text);
  const { code, output } = await project.start(['sh', '-c', `${SHIMS}\n${script}`], { BROWSER: 'true' }).done;
  expect(code, output).toBe(0);
}

const shellOf = (page: string) => blocksOf(page, 'sh').join('');
const shop = (keys: object = {}) => ({
  'specs/shop.yaml': spec({ name: 'shop', generator: shellAgent('touch a'), requiredFiles: ['a'], ...keys }),
});

async function inGit(project: Project) {
  project.write({ '.gitignore': 'node_modules\n.env.test\nfixtures' });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) await project.git('.', ...args);
  return project;
}

test.runIf(SOAK)('README', async () => {
  const [, ownProject] = blocksOf('README.md', 'sh');
  const table = [...textOf('README.md').matchAll(/\| `(npx harness [^`…]+)`/g)].map(([, command]) => command);
  expect(table.length).toBeGreaterThan(3);
  const project = emptyProject();
  await expectToWork(project, [ownProject, ...table].join('\n'), { 'npm install': '#', 'npx playwright install': '#' });
  expect(fs.readdirSync(project.path('../shop'))).toContain('package.json');

  project.write({ 'specs/shop.yaml': blocksOf('README.md', 'yaml')[0] });
  await expectToWork(project, 'npx harness doctor specs/shop.yaml --recipe-only');
});

test('long runs and the report', async () => {
  await expectToWork(await inGit(new Project(shop())), shellOf('docs/long-runs.md') + shellOf('docs/report.md'), {
    'npx vitest specs': 'npx vitest run specs',
    'runs/<id>': 'runs/2*',
    '--agent claude': '--run-cmd "touch a"',
    'npm ci': 'true',
    'npm test': 'test -f a',
  });
});

test.runIf(SOAK)('trials', async () => {
  const project = new Project({ ...shop(), 'skills/house-style/SKILL.md': 'Be brief.' });
  const matrix = blocksOf('docs/trials.md', 'yaml')[0]
    .replace('trials: 10', 'trials: 1')
    .replace(/\{ provider: \w+ \}/g, JSON.stringify(shellAgent('touch a')));
  project.write({ 'specs/shop.yaml': project.read('specs/shop.yaml') + matrix });
  await expectToWork(project, shellOf('docs/trials.md'));
  expect(JSON.parse(project.artifact('summary.json')).trials).toHaveLength(4);
});

test('existing projects', async () => {
  const recipe = { schemaVersion: 3, skills: [], generator: shellAgent('touch b'), requiredFiles: ['a'] };
  const project = await inGit(new Project({ '.harness/spec.yaml': recipe, '.harness/prd.md': 'Add b.', a: '' }));
  await expectToWork(project, shellOf('docs/existing-projects.md'), {
    'harness/run-…': "$(git for-each-ref --format='%(refname)' refs/heads/harness)",
  });
  expect(project.exists('b')).toBe(true);
});

test('promoting', async () => {
  const project = exampleProject();
  await expectToWork(project, shellOf('docs/promote.md'));
  expect(project.exists('out/writing-changelogs/SKILL.md')).toBe(true);
});

test('agents', async () => {
  const project = new Project({ ...shop(), 'some/folder/.keep': '' });
  await expectToWork(project, shellOf('docs/agents.md'), {
    'validate claude': 'validate specs/shop.yaml',
    'agent.toml': 'specs/shop.yaml',
  });
  expect(project.exists('some/folder/a')).toBe(true);
});
