/** @module-tag slow */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { emptyProject, review } from '../support/new-user.js';
import { AUTHORING_PAGES, blocksOf } from '../support/pages.js';
import { commands, Project, shellAgent, SOAK, spec } from '../support/project.js';

test.runIf(SOAK)('the commands that the pages show succeed', async () => {
  const [authoring, migrating, , audit] = AUTHORING_PAGES;
  const recipe = {
    '.harness/spec.yaml': { schemaVersion: 3, skills: [], requiredFiles: ['a'] },
    '.harness/prd.md': 'Add a.',
    a: '',
  };
  for (const [pages, files] of [
    [[authoring, audit], {}],
    [[migrating], recipe],
  ] as const) {
    const project = emptyProject(files);
    const script = ['set -e', 'npx() { shift; node node_modules/vitest-harness/dist/harness/cli/main.js "$@"; }'];
    const blocks = pages.flatMap((page) => blocksOf(page, 'sh'));
    expect(blocks.join()).toContain('npx harness');
    const { code, output } = await project.start(['sh', '-c', [...script, ...blocks].join('\n')]).done;
    expect(code, output).toBe(0);
    if (pages[0] === authoring) expect(project.exists('.claude/skills/create-harness-spec/SKILL.md')).toBe(true);
  }
});

test.runIf(SOAK)("the starter's checks notice all damage, and with its tests taken away they do not", async () => {
  const project = emptyProject();
  await project.harness(['init', 'x']);
  expect((await project.vitest(['run', 'specs/x'])).code).toBe(0);
  const workspace = `${project.runDirectory}/workspace`;

  const whole = await review(project, '--workspace', workspace);
  expect([whole.code, whole.findings.at(-1).message]).toEqual([0, 'The checks noticed 4 of 4 damaged versions.']);

  project.write({ 'specs/x.yaml': project.read('specs/x.yaml').replace(/^tests:.*/m, '') });
  const thin = await review(project, '--workspace', workspace);
  expect([thin.code, thin.at('fault').map(({ rule }) => rule)]).toEqual([
    1,
    ['drop-handler', 'drop-guard', 'drop-function'],
  ]);
});

const APP = { 'app/cli.js': 'function one() { return 1; }\nconsole.log(one());' };

test.each([
  ['objects to the edit itself', 'test -f cli.js && ! grep Date cli.js', 0, 'untried drop-function'],
  ['passes only once', 'test -f cli.js && mkdir once', 1, 'fault unrepeatable'],
])('a check that %s has noticed nothing', async (_, line, code, finding) => {
  const project = new Project({
    ...APP,
    'specs/x.yaml': spec({ validators: { commands: 'c.json' } }),
    'c.json': commands({ check: line }),
  });
  const result = await review(project, '--workspace', 'app');
  expect([result.code, result.findings.map(({ level, rule }) => `${level} ${rule}`)]).toEqual([
    code,
    expect.arrayContaining([finding]),
  ]);
});

test('a review ends at its time limit, and leaves nothing behind', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators: { commands: 'c.json' } }),
    'c.json': commands({ slow: 'sleep 600' }),
  });
  expect(await review(project, '--time-limit', '5')).toMatchObject({
    code: 3,
    error: expect.stringContaining('5 s were up'),
  });
  expect(fs.readdirSync(project.env.TMPDIR!).filter((name) => name.startsWith('harness-'))).toEqual([]);
});

test('a review calls no judge, and says what is left to one', async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      contract: 'k.json',
      validator: shellAgent('touch "$HOME/started"'),
      validators: { playwright: 's.yaml' },
    }),
    'k.json': { assertions: [{ id: 'C1', statement: 'It greets.' }] },
    's.yaml': {
      server: { command: 'node -e "http.createServer((_, r) => r.end()).listen(process.env.PORT, \'localhost\')"' },
    },
  });
  const { code, at } = await review(project, '--strict');
  expect([code, at('fault')]).toEqual([1, []]);
  expect(at('warning').map(({ rule }) => rule)).toContain('seed-passes');
  expect(at('untried').find(({ rule }) => rule === 'checks').ids).toEqual(['semantic:C1']);
  expect(project.exists('../home/started')).toBe(false);
});
