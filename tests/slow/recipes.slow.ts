import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commands, shellAgent } from '../support/project.js';
import { recipeProject } from '../support/recipe.js';

test("version 3 vendors the repository's product skills, and no others", async () => {
  const skill = (name: string) => `---\nname: ${name}\ndescription: >-\n  All about\n  ${name}.\n---\nText`;
  const project = await recipeProject({ skills: undefined, generator: shellAgent('touch page.js') });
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

test("validate works in place, and names the owner's .env, a key and a validator that is not used", async () => {
  const project = await recipeProject(
    {},
    { '.env': 'A=b', 'keys.js': `MY_PRIVATE_KEY = 0x${'ab'.repeat(32)}`, '.harness/validators/npm.json': commands({}) },
  );

  const { code, output } = await project.harness(['validate']);

  expect(code).toBe(1);
  expect(project.failing).toEqual(['forbidden-file:.env', 'secret-file:.env', 'secret-pattern:private-key-assignment']);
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
