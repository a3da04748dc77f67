import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commands, shellAgent } from '../support/project.js';
import { recipeProject } from '../support/recipe.js';

const SECRET = 'carried-secret-value-123456';

test('a recipe in a subfolder runs on HEAD, with its carried files, and leaves the checkout alone', async () => {
  const project = await recipeProject(
    {
      generator: shellAgent(
        `if [ -e leak.txt ]; then rm leak.txt; exit; fi
        find . -type f -not -path "./.git/*" > seen.txt; cat app.js > page.js; cat .env.test; cp .env.test leak.txt; rm -r local; echo "!.env.test" > .gitignore`,
      ),
      baseline: { commands: [{ name: 'install', command: 'test -f local/data && mkdir node_modules' }, 'touch .env'] },
      carryFiles: ['local', '.env.test'],
      requiredFiles: ['page.js', '.harness/spec.yaml'],
    },
    {
      'app.js': 'committed',
      '.harness/validators/yarn.json': commands({ test: 'sh .harness/check.sh' }),
      '.harness/check.sh': 'test -d node_modules && test -f local/data && grep -x committed page.js',
      '.harness/later.json': {},
      '.env': 'OWNERS_KEY=never-copied',
      '.env.test': `API_KEY=${SECRET}`,
      'local/data': 'ignored',
      'local/.env': 'OWNERS_KEY=never-copied',
    },
    'apps/shop',
  );
  project.write({ 'apps/shop/app.js': 'staged' });
  await project.git('.', 'add', '.');
  const checkout = async () => [
    fs.readFileSync(project.path('.git/index')),
    await project.git('.', '--no-optional-locks', 'status', '-sb'),
  ];
  const before = await checkout();

  const { code, output } = await project.harness(['run', 'apps/shop/.harness/spec.yaml']);

  expect(code, output).toBe(0);
  expect(project.report.history.map(({ failing }) => failing)).toEqual([['harness:clean-room'], []]);
  expect(await checkout()).toEqual(before);
  expect(output).toContain("without the checkout's uncommitted changes: app.js.");
  expect(project.report.seedCommitSha).toBe(await project.git('.', 'rev-parse', 'HEAD'));
  expect(project.artifact('workspace/seen.txt').trim().split('\n').toSorted()).toEqual(
    [
      '.env.test',
      '.harness-context/check',
      '.harness-context/prd.md',
      '.harness/check.sh',
      '.harness/prd.md',
      'app.js',
      'local/data',
      'seen.txt',
    ].map((file) => `./${file}`),
  );
  const committed = await project.git(`${project.runDirectory}/history.git`, 'log', '--format=', '--name-only', 'main');
  expect(committed).not.toMatch(/\.env|local|leak/);
  expect(project.artifact('logs/generator-attempt-1.log')).toMatch(/API_KEY=(?!carried)/);
});
