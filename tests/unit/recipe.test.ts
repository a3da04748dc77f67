import { describe, expect, test } from 'vitest';
import { prepareJob } from '../../harness/job/prepare.js';
import { loadSpec } from '../../harness/spec/load.js';
import type { Problem } from '../../harness/spec/parse/problems.js';
import { recordingFile } from '../../harness/spec/resources/recordings.js';
import { resolveSkills } from '../../harness/spec/resources/skills.js';
import { commands, Project, type Files } from '../support/project.js';

const RECIPE = '.harness/spec.yaml';

function load(recipe: string | object, files: Files = {}) {
  const project = new Project({ [RECIPE]: recipe, '.harness/prd.md': 'Add a page.', ...files });
  const { spec, problems } = loadSpec(project.path(RECIPE));
  return { project, spec: spec!, mistakes: problems.map(({ message }) => message) };
}

test('a list of steps, another scale of severity, a route with no name and "expect" all load', () => {
  const assertions = ['High', 'medium', 'low'].map((severity) => ({
    id: severity,
    statement: 'It opens.',
    severity,
    howToVerify: ['Open it.', 'Look.'],
  }));
  const { spec, mistakes } = load(
    { schemaVersion: 3, eval: 'e.json', validators: { playwright: 'smoke.yaml' } },
    {
      'e.json': { expect: assertions },
      'smoke.yaml': { server: { command: 'serve' }, routes: [{ path: '/shop', expect: { visibleText: ['Shop'] } }] },
    },
  );

  expect(mistakes).toEqual([]);
  expect(spec.contract!.assertions).toMatchObject(
    ['critical', 'major', 'minor'].map((severity) => ({ severity, howToVerify: '1. Open it.\n2. Look.' })),
  );
  expect(spec.smoke!.routes).toMatchObject([{ name: '/shop', assertions: { visibleText: ['Shop'] } }]);
});

test.each([
  [2, 'cursor', false],
  [3, 'claude', true],
])('version %i needs no key but its version', async (schemaVersion, provider, allSkills) => {
  const { project, spec, mistakes } = load(
    { schemaVersion, validator: { enabled: false } },
    {
      'package.json': { packageManager: 'yarn@3.2.3', workspaces: { packages: ['packages/*', 'gone/*'] } },
      'packages/web/package.json': {},
      'packages/notes.txt': '',
      '.harness/validators/static.json': { fileAssertions: { required: ['page.js'] } },
      '.harness/validators/yarn.json': commands({ build: 'npm run build' }),
    },
  );
  const { checks } = await prepareJob(spec.file, { agentIdleMs: 1 }, {}, new AbortController().signal);

  expect(mistakes).toEqual([]);
  expect(spec).toMatchObject({
    seed: { from: { kind: 'project', path: project.root } },
    prd: [{ text: 'Add a page.' }],
    generator: {
      provider,
      timeoutMs: 3_600_000,
      ...(provider === 'claude' ? { model: 'opus', repairModel: 'sonnet' } : { model: 'composer-2.5' }),
    },
    validator: { provider },
    allSkills,
    runs: project.path('.harness/runs'),
    logging: { jsonl: project.path('.harness/runs/harness.log.jsonl') },
    constraints: { forbiddenCommands: ['npm install', 'pnpm install', 'pnpm run'] },
  });
  expect(checks.map(({ id }) => id)).toEqual([
    'required-file:page.js',
    'forbidden-file:.env',
    'forbidden-file:packages/web/.env',
    'secret-file:.env',
    'secret-file:packages/web/.env',
    'secret-pattern:private-key-assignment',
    'constraint:packageManager',
    'constraint:workspaces:packages/*',
    'protected:.harness',
    'command:build',
    'harness:clean-room',
    'harness:original-tests',
    'harness:proof',
  ]);
});

test('what a recipe states replaces the default', () => {
  const { spec } = load({
    schemaVersion: 3,
    agent: 'cursor',
    generator: { command: 'mine' },
    validator: { enabled: false, model: 'm' },
    skills: [],
    forbiddenFiles: [],
    secretScan: { patterns: [] },
    baseline: { commands: [{ name: 'install', command: 'true' }] },
  });
  expect(spec).toMatchObject({
    generator: { provider: 'command', command: 'mine' },
    validator: { provider: 'cursor', model: 'm' },
    allSkills: false,
    baseline: [{ name: 'install', timeoutMs: 600_000 }],
    static: { fileAssertions: { forbidden: [] }, secretScan: { failOnFiles: ['.env'], patterns: [] } },
  });
});

test('version 1 starts from the project, and has no default check', () => {
  const { spec } = load({ prd: '.harness/prd.md', extend: { baseline: { commands: ['true'] } } });
  expect(spec).toMatchObject({ seed: { from: { kind: 'project' } }, baseline: [{ command: 'true' }] });
  expect(spec.static.secretScan).toEqual({ failOnFiles: [], patterns: [] });
});

describe('increments', () => {
  const contract = (statements: Record<string, string>, extra = {}) => ({
    assertions: Object.entries(statements).map(([id, statement]) => ({ id, statement, ...extra })),
  });
  const files = {
    'a.json': contract({ E1: 'a', E2: 'same' }),
    'b.json': contract({ E1: 'b', E2: 'same', E3: 'c' }),
    'c.json': contract({ E1: 'd' }),
    'early.json': {
      assertions: [
        { id: 'E1', statement: 'a', increment: 1 },
        { id: 'E2', statement: 'b' },
      ],
    },
    'late.json': contract({ E1: 'a' }, { increment: 3 }),
  };
  const increments = (count: number, keys: object) =>
    load({ schemaVersion: 3, prd: Array(count).fill('prd.md'), ...keys }, files);
  const placed = ({ spec }) => spec.contract.assertions.map(({ id, increment }) => `${id} in ${increment}`);

  test('repeated ids become distinct, and stay so when an increment is appended', () => {
    const [two, three] = [
      increments(2, { eval: ['a.json', 'b.json'] }),
      increments(3, { eval: ['a.json', 'b.json', 'c.json'] }),
    ];
    expect([...two.mistakes, ...three.mistakes]).toEqual([]);
    expect(placed(two)).toEqual(['E1 in 1', 'E2 in 1', '2.E1 in 2', 'E3 in 2']);
    expect(placed(three)).toEqual([...placed(two), '3.E1 in 3']);
    expect(recordingFile(two.spec, two.spec.contract!.assertions[2])).toMatch(
      /runs\/recordings\/project\/2\.E1\.spec\.mjs$/,
    );
  });

  test('an assertion of a shared contract belongs to the last, unless it says otherwise', () => {
    expect(placed(increments(2, { contract: 'early.json' }))).toEqual(['E1 in 1', 'E2 in 2']);
  });

  test.each([
    [{ eval: ['a.json', 'b.json', 'c.json'] }, '"eval" lists 3 files, and "prd" 2.'],
    [{ eval: 'late.json' }, 'E1 has "increment" 3, but the last is 2.'],
    [{ eval: 'a.json', contract: 'a.json' }, '"contract" and "eval" are two names for one key.'],
    [{ carryFiles: ['.env'], forbiddenFiles: ['.env'] }, '".env" is both carried along and forbidden'],
    [{ context: ['gone.md'] }, '"context[0]" names the file "gone.md", which does not exist.'],
    [{ review: [{ name: 'x' }] }, '"review[0]" checks nothing.'],
  ])('%j is a mistake', (keys, message) => {
    expect(increments(2, keys).mistakes).toEqual([expect.stringContaining(message)]);
  });
});

test('stray spaces in a skills index do no harm, and a broken index is the only mistake named', () => {
  const resolve = (index: string | object) => {
    const { spec } = load({ schemaVersion: 2, skills: ['mine'] }, { 'skills-index.json': index });
    const problems: Problem[] = [];
    return { skills: resolveSkills(spec, {}, problems), mistakes: problems.map(({ message }) => message) };
  };
  expect(resolve({ skills: [{ name: ' mine ', path: 'a/SKILL.md ', ref: ' v2 ' }] })).toMatchObject({
    skills: [{ name: 'mine', file: 'a/SKILL.md', remote: { ref: 'v2' } }],
    mistakes: [],
  });
  expect(resolve('{ "skills": [').mistakes).toEqual([expect.stringContaining('Invalid JSON')]);
});
