/** @module-tag slow */
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commands, shellAgent } from '../support/project.js';
import { recipeProject } from '../support/recipe.js';

test("version 3 vendors the repository's product skills, and no others", async () => {
  const skill = (name: string) => `---\nname: ${name}\ndescription: >-\n  All about\n  ${name}.\n---\nText`;
  const project = await recipeProject({ skills: undefined, generator: shellAgent('touch page.txt') });
  project.write({
    '../skills/plugins/cross-chain/skills/bridges/SKILL.md': skill('bridges'),
    '../skills/plugins/hackathon-helper/skills/pitch/SKILL.md': skill('pitch'),
  });
  for (const args of [
    ['init', '-b', 'next'],
    ['add', '.'],
    ['commit', '-m', 'Skills'],
  ])
    await project.git('../skills', ...args);

  const { code, output } = await project.harness(['run'], {
    HARNESS_SKILLS_REPO: project.path('../skills'),
    HARNESS_SKILLS_REF: 'next',
  });

  expect(code, output).toBe(0);
  expect(fs.readdirSync(`${project.runDirectory}/workspace/.harness-skills`)).toEqual(['bridges', 'contents']);
  expect(project.artifact('workspace/.harness-skills/contents/SKILL.md')).toContain(
    '.harness-skills/bridges/SKILL.md: All about bridges.',
  );
  expect(project.artifact('prompts/generator-attempt-1.txt')).toContain('.harness-skills/contents/SKILL.md');
  expect(await project.git('.', 'status', '-s')).toBe('');
});

test("an agent that rewrites a recipe's script does not pass", async () => {
  const project = await recipeProject(
    { maxAttempts: 1, generator: shellAgent('echo true > .harness/check.sh') },
    { '.harness/check.sh': 'false', '.harness/validators/yarn.json': commands({ test: 'sh .harness/check.sh' }) },
  );
  expect((await project.harness(['extend', '.harness/spec.yaml'])).code).toBe(1);
  expect(project.failing).toEqual(['protected:.harness']);
});

test("validate leaves the owner's ignored .env alone, and names a key and a validator that is not used", async () => {
  const project = await recipeProject(
    {},
    { '.env': 'A=b', 'keys.js': `MY_PRIVATE_KEY = 0x${'ab'.repeat(32)}`, '.harness/validators/npm.json': commands({}) },
  );

  const { code, output } = await project.harness(['validate']);

  expect(code).toBe(1);
  expect(project.failing).toEqual(['secret-pattern:private-key-assignment']);
  expect(output).toContain('does not use .harness/validators/npm.json');
  expect(await project.git('.', 'status', '-s')).toBe('');
});

test('the clean room of validate has the carried files', async () => {
  const project = await recipeProject(
    { carryFiles: ['local/*.db'] },
    { 'local/a.db': '', '.harness/validators/yarn.json': commands({ test: 'test -f local/a.db' }) },
  );
  const { code, output } = await project.harness(['validate', '--clean-room']);
  expect(code, output).toBe(0);
});

test('a project that is in no repository is told what to do', async () => {
  const project = await recipeProject({ generator: shellAgent('true') });
  fs.rmSync(project.path('.git'), { recursive: true });
  const { code, output } = await project.harness(['run']);
  expect(code).toBe(2);
  expect(output).toContain('Run `git init`');
});

test('under Vitest, a recipe runs only when named, and a failing baseline costs no turn', async () => {
  const project = await recipeProject({
    generator: shellAgent('touch "$HOME/paid"'),
    baseline: { commands: [{ name: 'build', command: 'echo already broken; false' }] },
  });

  expect((await project.junit([])).cases['harness:run'].state).toBe('skipped');
  const { code, cases } = await project.junit(['.harness']);

  expect(code).toBe(1);
  expect(cases['harness:run'].failure).toMatch(/The baseline command build[^]*already broken/);
  expect(project.exists(project.env.HOME!, 'paid')).toBe(false);
  expect(await project.git('.', 'status', '-s')).toBe('');
});

test('a passing run arrives as a branch, and once that is merged the agent is not paid again', async () => {
  const project = await recipeProject({
    generator: shellAgent('echo "audit()" > page.js; echo turn >> "$HOME/turns"'),
    review: [{ name: 'logged', mustContain: 'audit' }],
  });

  const first = await project.harness(['run']);

  expect(first.code, first.output).toBe(0);
  const branch = await project.git('.', 'branch', '--list', 'harness/run-*', '--format=%(refname:short)');
  expect(first.output).toContain(`${branch}`);
  expect(await project.git('.', 'diff', '--name-status', 'main', branch)).toBe('A\tpage.js');
  await project.git('.', 'merge', branch);
  const second = await project.harness(['run']);
  expect(second.code, second.output).toBe(0);
  expect(project.read(project.env.HOME!, 'turns')).toBe('turn\n');
});

test.skipIf(spawnSync('bwrap', ['--ro-bind', '/', '/', 'true']).status !== 0)(
  'a sandboxed agent works inside .harness/runs, and sees neither the recipe nor the repository above (needs bubblewrap)',
  async () => {
    const look = 'touch page.js; test ! -s ../../../spec.yaml && test ! -s ../../../../../.git/HEAD && touch blind';
    const project = await recipeProject(
      { generator: shellAgent(look, { sandbox: true }), requiredFiles: ['page.js', 'blind'] },
      {},
      'app',
    );
    const { code, output } = await project.harness(['run', 'app/.harness/spec.yaml']);
    expect(code, output).toBe(0);
  },
);

test('increments with one contract each wait at the gate unpromoted, and then arrive as a commit each', async () => {
  const contract = (statement: string) => ({ assertions: [{ id: 'E1', statement }] });
  const project = await recipeProject(
    {
      prd: ['.harness/prd.md', '.harness/second.md'],
      eval: ['.harness/1.json', '.harness/2.json'],
      humanGate: true,
      generator: shellAgent(
        `grep '"id"' .harness-context/acceptance-contract.json | tr -d ' \\n' >> ids.txt; echo >> ids.txt`,
      ),
    },
    { '.harness/second.md': 'Add another.', '.harness/1.json': contract('a'), '.harness/2.json': contract('b') },
  );
  const promote = () => project.harness(['promote', 'latest', '../out']);

  expect((await project.harness(['run'])).code).toBe(4);
  expect(await promote()).toMatchObject({ code: 2, stderr: expect.stringContaining('awaiting-approval') });
  const approval = await project.harness(['approve', 'latest']);
  expect(approval.code, approval.output).toBe(0);

  expect((await promote()).code).toBe(0);
  expect(project.read('../out/ids.txt')).toBe('"id":"E1",\n"id":"E1","id":"2.E1",\n');
  expect(await project.git('.', 'rev-list', '--count', '--branches=harness', '^main')).toBe('2');
});
