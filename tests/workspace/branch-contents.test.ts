/** @module-tag slow */
import { expect, test } from 'vitest';
import { Project, commands, shellAgent, spec } from '../support/project.js';

const TOKEN = 'tok-4f9a8b7c6d5e4f3a';

async function commitAll(project: Project) {
  project.write({ '.gitignore': 'node_modules\nruns\n' });
  await project.git('.', 'init', '--initial-branch=main');
  await project.git('.', 'add', '.');
  await project.git('.', 'commit', '-m', 'Start');
}

test('a key that the baseline or the agent writes reaches no branch, and costs no tracked file', async () => {
  const project = new Project({
    'README.md': 'How to deploy.\n',
    'specs/x.yaml': spec({
      seed: undefined,
      baseline: { commands: [{ name: 'install', command: 'echo "_authToken=$NPM_TOKEN" > .npmrc' }] },
      generator: shellAgent(
        'if [ -e done.txt ]; then echo "How to deploy." > README.md; else echo "Use $NPM_TOKEN" >> README.md; touch done.txt; fi',
      ),
      validators: { commands: 'commands.json' },
    }),
    'commands.json': commands({ install: 'true', done: 'test -f done.txt' }),
  });
  await commitAll(project);

  const { code, output } = await project.run({ NPM_TOKEN: TOKEN });

  expect(code, output).toBe(0);
  expect(project.report.history.map(({ failing }) => failing)).toEqual([['harness:clean-room'], []]);
  expect(await project.git('.', 'diff', '--name-status', 'main', project.report.branch)).toBe('A\tdone.txt');
  expect(await project.git(`${project.runDirectory}/history.git`, 'log', '--patch')).not.toContain(TOKEN);
});

test("a recording does not take a seed's file that gains a key in a later turn", async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      requiredFiles: ['done.txt'],
      generator: shellAgent(
        'if grep -q once seed.txt; then echo $API_TOKEN >> seed.txt; touch done.txt; else echo once >> seed.txt; fi',
      ),
    }),
  });

  const { code, output } = await project.harness(['run', 'specs/x.yaml', '--record', 'tape'], { API_TOKEN: TOKEN });

  expect([code, project.failing], output).toEqual([1, ['harness:clean-room']]);
  expect(project.exists('tape')).toBe(true);
  expect((await project.start(['grep', '-rlF', TOKEN, 'tape']).done).stdout).toBe('');
});

test('a brief that was delivered to one project of a repository is still to be done in another', async () => {
  const project = new Project({ 'a/app.txt': 'a', 'b/app.txt': 'b' });
  await commitAll(project);
  const flags = ['--task', 'Add a licence.', '--run-cmd', 'touch LICENSE', '--verify-cmd', 'true'];
  const runIn = async (folder: string) => {
    const { code, output } = await project.harness(['run', ...flags, '--workspace', folder]);
    expect(code, output).toBe(0);
    project.runs = `${folder}/.harness/runs`;
    return project.report;
  };

  await project.git('.', 'merge', (await runIn('a')).branch);

  expect((await runIn('b')).attempts).toBe(1);
  expect((await runIn('a')).attempts).toBe(0);
});

test('a key in a line of the command line is in no record, and its mask is never run in its place', async () => {
  const project = new Project();
  project.runs = '.harness/runs';
  await commitAll(project);
  const env = { API_TOKEN: TOKEN };
  const flags = ['--task', 'Work.', '--run-cmd', 'touch done.txt', '--max-attempts', '1'];

  expect((await project.harness(['run', ...flags, '--verify-cmd', `test "$API_TOKEN" != "${TOKEN}"`], env)).code).toBe(
    1,
  );

  expect.soft((await project.start(['grep', '-rlF', TOKEN, project.runs]).done).stdout).toBe('');
  const again = await project.harness(['run', '--continue', 'latest'], env);
  expect(again.code, again.output).toBe(2);
});

test('a carried file is not left in the cache of seeds', async () => {
  const project = new Project({
    'seed/.gitignore': 'account.json',
    'seed/account.json': { private_key: TOKEN },
    'specs/x.yaml': spec({
      seed: { path: 'seed', preflight: { commands: ['touch made'] } },
      carryFiles: ['account.json'],
      requiredFiles: ['made'],
    }),
  });

  expect((await project.run()).code).toBe(0);

  expect((await project.start(['grep', '-rlF', TOKEN, project.env.HOME!]).done).stdout).toBe('');
});
