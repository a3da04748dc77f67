/** @module-tag slow */
import { expect, test } from 'vitest';
import { exampleProject } from '../support/example.js';
import { emptyProject } from '../support/new-user.js';
import { blocksOf } from '../support/pages.js';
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

test.runIf(SOAK)('the tutorial, and then a tier of your own', async () => {
  const project = emptyProject();
  await expectToWork(project, shellOf('docs/tutorial.md'), {
    'npm init': '#',
    'npm install': '#',
    'npx playwright install': '#',
    '# exits with 1': '&& exit 9 || test $? = 1',
  });
  expect(project.exists('app/public/about.html')).toBe(true);

  const guide = 'docs/guides/plugins.md';
  project.write({
    'bundle-size.mjs': blocksOf(guide, 'js')[0],
    'specs/shop.yaml': project.read('specs/shop.yaml') + blocksOf(guide, 'yaml')[0],
  });
  await expectToWork(project, shellOf(guide));
});

test('long runs and the report', async () => {
  const [task] = blocksOf('docs/guides/tasks.md', 'sh');
  const script = shellOf('docs/reference/runs.md') + task + shellOf('docs/reference/report.md');
  await expectToWork(await inGit(new Project(shop())), script, {
    'npx vitest specs': 'npx vitest run specs',
    'runs/<id>': 'runs/2*',
    '--agent claude': '--run-cmd "touch a"',
    'npm test': 'test -f a',
  });
});

test.runIf(SOAK)('trials', async () => {
  const project = new Project({ ...shop(), 'skills/house-style/SKILL.md': 'Be brief.' });
  const matrix = blocksOf('docs/reference/trials.md', 'yaml')[0]
    .replace('trials: 10', 'trials: 1')
    .replace(/\{ provider: \w+ \}/g, JSON.stringify(shellAgent('touch a')));
  project.write({ 'specs/shop.yaml': project.read('specs/shop.yaml') + matrix });
  await expectToWork(project, shellOf('docs/reference/trials.md'));
  expect(JSON.parse(project.artifact('summary.json')).trials).toHaveLength(4);
});

test('existing projects', async () => {
  const recipe = { schemaVersion: 3, skills: [], generator: shellAgent('touch b'), requiredFiles: ['a'] };
  const project = await inGit(new Project({ '.harness/spec.yaml': recipe, '.harness/prd.md': 'Add b.', a: '' }));
  await expectToWork(project, blocksOf('docs/guides/tasks.md', 'sh')[1], {
    'harness/run-…': "$(git for-each-ref --format='%(refname)' refs/heads/harness)",
  });
  expect(project.exists('b')).toBe(true);
});

test('promoting', async () => {
  const project = exampleProject();
  await expectToWork(project, blocksOf('docs/reference/workspaces.md', 'sh')[0]);
  expect(project.exists('out/writing-changelogs/SKILL.md')).toBe(true);
});

test('agents', async () => {
  const project = new Project({ ...shop(), 'some/folder/.keep': '' });
  await expectToWork(project, shellOf('docs/reference/agents.md'), {
    'validate claude': 'validate specs/shop.yaml',
    'agent.toml': 'specs/shop.yaml',
  });
  expect(project.exists('some/folder/a')).toBe(true);
});
