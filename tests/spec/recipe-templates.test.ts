import { expect, test } from 'vitest';
import { walletOf } from '../../harness/plugins/hedera/exposure.js';
import { loadSpec } from '../../harness/spec/load.js';
import { fillRecipeTemplate } from '../../harness/spec/resources/recipe-templates.js';
import { loadWithTask, taskSpecPath } from '../../harness/spec/task.js';
import { judgePrompt } from '../../harness/tiers/judge/session/prompt.js';
import { commands, Project, shellAgent, type Files } from '../support/project.js';
import { recipeProject } from '../support/recipe.js';

function load(templates: Files, keys: object = {}) {
  const project = new Project({
    '.harness/spec.yaml': { schemaVersion: 3, eval: 'e.json', ...keys },
    'e.json': { assertions: [{ id: 'E1', statement: 'It opens.' }] },
    ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [`.harness/prompts/${name}`, text])),
  });
  return { project, ...loadSpec(project.path('.harness/spec.yaml')) };
}

test('sections nest, a tag alone leaves no empty line, the names of version 2 work, and a value stays text', () => {
  const template =
    '{{#hasContract}}\nA {a}\n  {{^hasSkills}}\nB\n{{/hasSkills}}\n{{#metadata}}C{{/metadata}}\n{{/hasContract}}\n{{prd}}{{hasEval}}{{constructor}}';
  const values = { hasEval: true, hasSkills: false, metadata: ' ', prd: '$& {{#prd}} {{prd}}' };
  expect(fillRecipeTemplate(template, values as never)).toBe('A {a}\nB\n\n$& {{#prd}} {{prd}}\n');
});

test('a broken section is a mistake, and an unknown placeholder a warning', () => {
  const { problems, warnings } = load({ 'generator.md': '{{colour}}\n{{#hasSkills}}\n{{/hasSkill}}' });
  expect(problems).toMatchObject([
    { line: 3, message: '{{/hasSkill}} ends no section.' },
    { line: 2, message: 'The section {{#hasSkills}} has no end.' },
  ]);
  expect(warnings).toMatchObject([{ line: 1, message: '{{colour}} is never set.' }]);
});

test('"prompts" comes first, and a task reads no template', () => {
  const templates = { 'generator.md': '{{brief}}', 'Repair-Semantic.md': '\uFEFFa\r\nb' };
  const { project, spec } = load(templates, { prompts: { generate: '.harness/prompts/generator.md' } });
  const task = loadWithTask(taskSpecPath(project.root), { brief: 'Add.', commands: [] });
  expect([spec!.recipePrompts, task.spec!.recipePrompts]).toEqual([{ 'repair-eval': 'a\nb' }, undefined]);
});

test("the judge gets the recipe's template before its own, and never the key", () => {
  const { spec } = load({ 'validator.md': 'Open {{serverUrl}} as {{signerAccountId}} with {{signerPrivateKey}}.' });
  const chain = {
    signer: { accountId: '0.0.7', record: { key: 'ab'.repeat(32), evmAddress: '0x7' } },
    network: { name: 'simulated' },
    settings: { expose: { envVars: [] } },
  };
  const prompt = judgePrompt(
    { spec, wallet: walletOf(chain as never) } as never,
    'http://localhost:1',
    spec!.contract!.assertions,
    new Map(),
  );
  expect(prompt).toMatch(/^Open http:\/\/localhost:1 as 0\.0\.7 with \(not shown[^]*give_verdict[^]*It opens\./);
  expect(prompt).not.toContain('abab');
});

test('each turn gets the template for what fails, with the failures even if it leaves them out', async () => {
  const project = await recipeProject(
    {
      requiredFiles: ['a', { path: 'zebra', hidden: true }],
      generator: shellAgent('if [ -e a ]; then touch b; elif [ -e zebra ]; then touch a; fi; touch zebra'),
    },
    {
      '.harness/validators/yarn.json': commands({ build: 'test -e b' }),
      '.harness/prompts/generator.md': 'Turn {{attempt}}: {{prd}}\n{{requiredFiles}}',
      '.harness/prompts/repair-preamble.md': 'Be careful.',
      '.harness/prompts/repair-broad.md': 'Broad {{prdPath}}\n{{findingsList}}',
      '.harness/prompts/repair-runtime.md': 'Runtime.',
    },
  );

  const { code, output } = await project.harness(['run']);

  const [first, second, third] = ['generator-attempt-1', 'repair-attempt-2', 'repair-attempt-3'].map((name) =>
    project.artifact(`prompts/${name}.txt`),
  );
  expect(code).toBe(0);
  expect(output).not.toContain('does not use');
  expect(first).toMatch(/^Turn 1: Add a page\.\n- a\n\n## Before you stop/);
  expect(second).toMatch(/^Be careful\.\n\nBroad \.harness-context\/prd\.md\n[^]*FAIL required-file:a/);
  expect(second).not.toContain('## What fails');
  expect(third).toMatch(/^Be careful\.\n\nRuntime\.\n[^]*## What fails[^]*FAIL command:build/);
});
