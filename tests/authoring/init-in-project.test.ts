import { expect, test } from 'vitest';
import { ignoreOutput } from '../../harness/authoring/init/gitignore.js';
import { init } from '../../harness/authoring/init/index.js';
import { nextSteps } from '../../harness/authoring/init/next-steps.js';
import { specsOf } from '../../harness/spec/project-specs.js';
import { emptyProject, NO_BROWSER } from '../support/new-user.js';
import { REPO, type Project } from '../support/project.js';

const MINE = "test('mine', () => {});";
const initIn = async (project: Project, folder = '.') =>
  nextSteps(await init(project.path(folder), 'shop', 'web', { ...project.env, ...NO_BROWSER }));

test("in a package of a monorepo, the tests keep the root's config and still pass", async () => {
  const config = 'export default { test: { globals: true } };';
  const project = emptyProject({
    'package.json': { type: 'module' },
    'vitest.config.js': config,
    'packages/a/package.json': { type: 'module' },
    'packages/a/src/a.test.js': MINE,
  });

  expect(await initIn(project, 'packages/a')).toContain('Vitest uses ../../vitest.config.js here');

  const vitest = [process.execPath, `${REPO}/node_modules/vitest/vitest.mjs`, 'run'];
  const { code, stdout } = await project.start(['/bin/sh', '-c', 'cd packages/a && exec "$@"', 'sh', ...vitest]).done;
  expect([code, project.read('vitest.config.js')], stdout).toEqual([0, config]);
  expect(stdout).toMatch(/Test Files +1 passed \(1\)/);
});

test('the advice for a CommonJS config works, and Vitest then collects no file but the tests and the spec', async () => {
  const project = emptyProject({
    'package.json': {},
    'vitest.config.cjs': 'module.exports = { test: {} };',
    'a.test.js': MINE,
    'specs/api.yaml': 'openapi: 3.1.0\ninfo: { title: Shop }\nservers: []\n',
    'specs/notes.yml': 'title: Notes\n',
  });

  const [, advice] = /Add `(.*)` to its `plugins`/.exec(await initIn(project))!;
  project.write({ 'vitest.config.cjs': `module.exports = { plugins: [${advice}] };` });

  const { stdout, stderr } = await project.vitest(['list', '--filesOnly']);
  expect(stdout.trim().split('\n').toSorted()).toEqual(['[specs] specs/shop.yaml', 'a.test.js']);
  expect(stderr.match(/\w+\.ya?ml is not run/g)).toEqual(['notes.yml is not run']);
  expect(project.read('.gitignore')).toBe('node_modules\n/runs/\n/.skill-cache/\n');
});

test('a spec with a mistake is still a spec', () => {
  const specs = {
    'specs/a.yaml': '\uFEFFPRD: [\r\ncolour: red',
    'specs/b.yaml': 'seeed: { path: seed }',
    'specs/c.yaml': '',
    'specs/d.yaml': 'name: d',
    'specs/e.yaml': '{ prd: prd.md }',
  };
  const others = { 'specs/pod.yaml': 'apiVersion: v1\nspec: {}\n---\nkind: {{ .Kind }}' };
  expect(specsOf(emptyProject({ ...specs, ...others }).root)).toEqual(Object.keys(specs));
});

test.each([
  [{ '.gitignore': '\uFEFF/node_modules/\r\ndist' }, '\uFEFF/node_modules/\r\ndist\r\n/runs/\r\n/.skill-cache/\r\n'],
  [{ '.gitignore': '**/node_modules\n!runs/*\n' }, '**/node_modules\n!runs/*\n/.skill-cache/\n'],
  [{ 'runs/marathon.csv': '' }, 'node_modules\n/.skill-cache/\n'],
])('.gitignore keeps what %j has, and gets nothing twice', (files, expected) => {
  const project = emptyProject(files);
  ignoreOutput(project.root);
  expect([ignoreOutput(project.root), project.read('.gitignore')]).toEqual([[], expected]);
});
