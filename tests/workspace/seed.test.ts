import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { Redactor } from '../../harness/system/redactor.js';
import { seedWorkspace } from '../../harness/workspace/seed.js';
import { Project, shellAgent, spec } from '../support/project.js';

async function repository(project: Project) {
  project.write({
    'origin/version': 'one',
    'origin/.gitignore': '.env\nkept',
    'origin/kept': 'tracked though ignored',
  });
  const commit = async (message: string) => {
    await project.git('origin', 'add', '-Af');
    await project.git('origin', 'commit', '-m', message);
    return project.git('origin', 'rev-parse', 'HEAD');
  };
  await project.git('origin', 'init', '-b', 'main');
  const one = await commit('one');
  await project.git('origin', 'tag', '-a', 'v1', '-m', 'v1');
  await project.git('origin', 'checkout', '-b', 'solution');
  project.write({ 'origin/answer': 'the answer' });
  await commit('answer');
  await project.git('origin', 'checkout', 'main');
  project.write({ 'origin/version': 'two' });
  const two = await commit('two');
  project.write({ 'origin/version': 'uncommitted', 'origin/.env': 'A=1' });
  return { one, two };
}

function seed(project: Project, from: object) {
  const host = {
    env: project.env,
    log: project.path('seed.log'),
    redactor: new Redactor(),
    signal: new AbortController().signal,
  };
  return seedWorkspace({ from } as never, { file: 'x.yaml', line: 1 }, project.path('workspace'), host);
}

test('a seed can be a branch, a tag or a commit, from a path or a URL', async () => {
  const project = new Project();
  const { one, two } = await repository(project);
  const url = pathToFileURL(project.path('origin')).href;

  for (const [repo, ref, commit, version] of [
    [project.path('origin'), 'main', two, 'two'],
    [url, 'HEAD', two, 'two'],
    [url, 'v1', one, 'one'],
    [url, one, one, 'one'],
    [url, one.slice(0, 8), one, 'one'],
  ]) {
    expect(await seed(project, { kind: 'git', repo, ref })).toMatchObject({
      commit,
      files: ['.gitignore', 'kept', 'version'],
    });
    expect(project.read('workspace/version')).toBe(version);
  }
  await expect(seed(project, { kind: 'git', repo: url, ref: 'nope' })).rejects.toMatchObject({ code: 'bad-spec' });
  await expect(seed(project, { kind: 'git', repo: `${url}-gone`, ref: 'main' })).rejects.toMatchObject({
    code: 'infrastructure',
  });
});

test("a plain folder comes without what git ignores, its parent repository's rules included", async () => {
  const project = new Project({
    '.gitignore': '.env',
    'seed/.env': 'KEY=mine',
    'seed/node_modules/a': '',
    'seed/run.sh': '#!/bin/sh',
  });
  await project.git('.', 'init');

  const { files } = await seed(project, { kind: 'folder', path: project.path('seed') });

  expect(files).toEqual(['run.sh', 'seed.txt']);
  expect(fs.readdirSync(project.path('workspace'))).toEqual(['run.sh', 'seed.txt']);
  expect(fs.statSync(project.path('workspace/run.sh')).mode & 0o100).toBeTruthy();
});

test('the workspace has the tree and the brief, and no other branch; the source is unchanged', async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      seed: { repo: 'origin', ref: 'main', preflight: { commands: ['echo ready > prepared'] } },
      generator: shellAgent('cat prepared .harness-context/prd.md > seen; echo mine > version'),
      requiredFiles: ['seen', 'kept'],
    }),
  });
  const { two } = await repository(project);
  const source = async () => [
    await project.git('origin', 'status', '--short'),
    await project.git('origin', 'for-each-ref'),
  ];
  const before = await source();

  expect((await project.run()).code).toBe(0);

  expect(project.report).toMatchObject({ seedRepo: project.path('origin'), seedRef: 'main', seedCommitSha: two });
  expect(project.artifact('workspace/seen')).toBe('ready\nBuild a greeter.');
  const objects = await project.git(
    `${project.runDirectory}/workspace`,
    'cat-file',
    '--batch-all-objects',
    '--batch-check',
  );
  for (const foreign of ['solution:answer', 'v1:version', 'main']) {
    expect(objects).not.toContain(await project.git('origin', 'rev-parse', foreign));
  }
  expect(project.exists(project.runDirectory, 'workspace/.env')).toBe(false);
  expect(await source()).toEqual(before);
});

test('a failing preflight command aborts and shows its output', async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      seed: { path: 'seed', preflight: { commands: ['echo no disk >&2; exit 9'] } },
      generator: shellAgent('true'),
      requiredFiles: ['a'],
    }),
  });

  const { code, stdout } = await project.run();

  expect(code).toBe(3);
  expect(stdout).toMatch(/exited with code 9[^]*\nno disk\n/);
  expect(project.report.attempts).toBe(0);
});

test("an agent's git commands reach neither the user's repository nor the run's history", async () => {
  const agent = `if [ -e first ]; then rm -rf .git; git reset --hard; git clean -fdx; git init -q sub; echo b > sub/second; else echo a > first; fi`;
  const project = new Project({
    'specs/x.yaml': spec({ generator: shellAgent(agent), requiredFiles: ['sub/second'] }),
  });
  await project.git('.', 'init');
  await project.git('.', 'add', 'prd.md');
  await project.git('.', 'commit', '-m', 'mine');
  project.write({ 'prd.md': 'An edit that is not committed.' });

  expect((await project.run({ GIT_DIR: project.path('.git') })).code).toBe(0);

  expect(project.read('prd.md')).toBe('An edit that is not committed.');
  const history = `${project.runDirectory}/history.git`;
  expect(await project.git(history, 'log', '--format=%s')).toBe('Attempt 2\nAttempt 1\nSeed');
  expect(await project.git(history, 'ls-tree', '-r', '--name-only', 'main')).toBe('first\nseed.txt\nsub/second');
});
