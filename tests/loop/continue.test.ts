/** @module-tag slow */
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { commands, Project, shellAgent, spec } from '../support/project.js';

/** Writes a file for each `make NAME` in its brief, and counts its turns in its home. */
const maker = shellAgent(
  `echo >> ~/turns; for name in $(sed -n 's/^make //p' .harness-context/prd.md); do echo >> $name; done`,
);
const turnsOf = (project: Project) => project.read(project.env.HOME!, 'turns').length;

test('a run is continued with a changed brief, the edits of its user, and a fresh budget', async () => {
  const project = new Project({
    'prd.md': '# Files\nmake a\n',
    'specs/x.yaml': spec({ generator: maker, requiredFiles: ['a', 'b', 'mine'], maxAttempts: 1 }),
  });
  const first = await project.run();
  expect(first.code).toBe(1);
  const directory = project.runDirectory;
  const command = `npx harness run ${project.path('specs/x.yaml')} --continue ${directory}`;
  expect(first.stdout).toContain(`then run   ${command.replaceAll(`${project.path()}/`, '')}`);
  expect(project.artifact('handoff.md')).toMatch(
    /^# x: failed[^]*make a[^]*Attempt 1[^]*Changed: a\n[^]*What passes\n\n- required-file:a\n[^]*### required-file:b\n\n {4}b does not/,
  );
  expect(project.artifact('handoff.md')).toContain(`## Next command\n\n    ${command}\n`);

  project.write({ 'prd.md': '# Files\nmake b\n', [`${directory}/workspace/mine`]: 'by hand', 'seed/late.txt': '' });
  const second = await project.harness(['run', 'specs/x.yaml', '--workspace', `${directory}/workspace`]);

  expect(second.stdout).toContain('PASSED x: 5 passed, 0 failed, cycle 2, attempt 2 of 2');
  expect(await project.commits()).toEqual(['Seed', 'Attempt 1', 'Edits by the user', 'Attempt 2']);
  expect(project.exists(directory, 'workspace/late.txt')).toBe(false);
  expect(project.artifact('prompts/continue-cycle-2-attempt-2.txt')).toMatch(
    /attempt 2 of 2[^]*\n {4}-make a\n {4}\+make b\n[^]*Keep that work: mine/,
  );
  expect(project.report).toMatchObject({ runDirectory: directory, cycle: 2, attempts: 2, attemptsThisCycle: 1 });
  expect(JSON.parse(project.artifact('reports/cycle-1.json'))).toMatchObject({ cycle: 1, passed: false });

  // Nothing has changed, so nothing is paid; but a check that was added since is not passed over.
  expect((await project.harness(['run', '--continue', 'latest'])).code).toBe(0);
  expect(turnsOf(project)).toBe(2);
  project.write({ 'specs/x.yaml': spec({ generator: maker, requiredFiles: ['c'], maxAttempts: 1 }) });
  const { cases } = await project.junit(['specs/x'], { HARNESS_CONTINUE: path.basename(directory) });
  expect(cases['required-file:c'].state).toBe('failed');
  expect(project.artifact('prompts/continue-cycle-4-attempt-3.txt')).toContain('### FAIL required-file:c');

  expect(project.report.warnings).toContain(
    'No longer checked from cycle 4 on: required-file:a, required-file:b, required-file:mine.',
  );

  const later = await project.resume();
  expect(later.stdout).toContain('warnings of earlier cycles');
  expect(later.stdout).not.toContain('No longer checked');
  expect(project.report.warnings.join()).toContain('No longer checked');

  project.write({ 'specs/y.yaml': spec({ name: 'y', requiredFiles: ['a'] }) });
  const other = await project.harness(['run', 'specs/y.yaml', '--continue', directory]);
  expect(other).toMatchObject({ code: 2, stderr: expect.stringContaining('is a run of "x"') });
  expect(project.report.cycle).toBe(5);
});

test('increments are built in order, each on its own budget, and one that is built is not done again', async () => {
  const keys = { generator: maker, requiredFiles: ['a'], maxAttempts: 1 };
  const project = new Project({
    '1.md': '# One\nmake a',
    '2.md': '# Two\nmake b',
    '3.md': '# Three\nmake c',
    'specs/x.yaml': spec({ ...keys, prd: ['1.md', '2.md'] }),
  });
  expect((await project.run()).stdout).toContain('2 of 2 increments, attempt 2 of');
  expect(project.artifact('prompts/generator-attempt-2.txt')).toMatch(/make b\n[^]*increment 2 of 2.*working: One\n/);

  project.write({
    '1.md': '# One\nmake a\nmake z',
    'specs/x.yaml': spec({ ...keys, prd: ['1.md', '2.md', '3.md'] }),
  });
  expect((await project.resume()).code).toBe(0);

  expect(project.report.history.map(({ increment }) => increment)).toEqual([1, 2, 1, 3]);
  expect(project.artifact('prompts/continue-cycle-2-attempt-3.txt')).toContain('+make z');
});

test('a human gate holds a green run until its very tree is approved', async () => {
  const project = new Project({
    'prd.md': 'make a',
    'specs/x.yaml': spec({ generator: maker, requiredFiles: ['a'], humanGate: true }),
  });
  expect(await project.run()).toMatchObject({ code: 4, stdout: expect.stringContaining('npx harness approve') });
  expect(project.report).toMatchObject({ passed: false, ending: { kind: 'awaiting-approval' } });

  const extra = `${project.runDirectory}/workspace/extra`;
  project.write({ [extra]: '' });
  expect(await project.harness(['approve'])).toMatchObject({ code: 2, stderr: expect.stringContaining('has changed') });
  fs.rmSync(extra);
  expect((await project.harness(['approve'], { USER: 'reviewer' })).code).toBe(0);
  expect(project.report).toMatchObject({ passed: true, cycle: 1, approval: { by: 'reviewer' } });
  expect((await project.harness(['approve'])).code).toBe(2);

  project.write({ [extra]: '' });
  expect((await project.resume()).code).toBe(4);
  expect({ turns: turnsOf(project), approval: project.report.approval }).toEqual({ turns: 1, approval: null });
});

test('a pass that was written into the log is not believed', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ generator: maker, validators: { commands: 'c.json' }, maxAttempts: 1 }),
    'c.json': commands({ test: 'false' }),
  });
  await project.run();
  const log = project.artifact('events.jsonl').trim().split('\n').slice(0, -1).join('\n');
  const forged = log.replace(/"status":"(fail|not-run)"/g, '"status":"pass"');
  project.write({ [`${project.runDirectory}/events.jsonl`]: `${forged}\n` });

  expect((await project.resume()).code).toBe(1);
});

test('clean says what it would remove, and removes it only when told to', async () => {
  const project = new Project({ 'specs/x.yaml': spec({ requiredFiles: ['seed.txt'] }) });
  await project.run();
  const names = ['2020-01-01T00-00-00-000Z-x', '2020-01-02T00-00-00-000Z-x', '2020-01-01T00-00-00-000Z-y'];
  for (const name of names) fs.cpSync(project.runDirectory, project.path('runs', name), { recursive: true });
  const left = () => names.filter((name) => project.exists('runs', name));

  const { stdout } = await project.harness(['clean', '--keep', '2']);
  expect(stdout).toMatch(/1 old run would be removed:\n +runs\/2020-01-01\S+-x +\(passed\)\nNothing was removed/);
  await project.harness(['clean', '--keep', '0', '--older-than', '1', '--yes']);
  expect(left()).toEqual(names);
  await project.harness(['clean', '--keep', '2', '--yes']);
  expect(left()).toEqual(names.slice(1));
});

test("the user's edit of a protected file stands, unless the agent had been at that file first", async () => {
  const project = new Project({
    'seed/other.txt': '',
    'specs/x.yaml': spec({
      generator: shellAgent('echo gutted > other.txt'),
      protectedPaths: ['seed.txt', 'other.txt'],
      maxAttempts: 1,
    }),
  });
  await project.run();
  for (const file of ['seed.txt', 'other.txt']) fs.appendFileSync(`${project.runDirectory}/workspace/${file}`, 'mine');

  await project.resume();

  expect(project.artifact('prompts/continue-cycle-2-attempt-2.txt').match(/### FAIL .*/g)).toEqual([
    '### FAIL protected:other.txt',
  ]);
});

test("a recipe's increments arrive as a branch, and once merged they guard the next without being done again", async () => {
  const recipe = (...prd: string[]) => ({
    '.harness/spec.yaml': { schemaVersion: 3, skills: [], prd, generator: maker, requiredFiles: ['a'] },
  });
  const project = new Project({
    '.gitignore': 'node_modules',
    '1.md': '# One\nmake a',
    '2.md': '# Two\nmake b',
    ...recipe('1.md', '2.md'),
  });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) await project.git('.', ...args);

  const { stdout } = await project.harness(['run']);
  await project.git('.', 'merge', /then run +git merge (\S+)/.exec(stdout)![1]);
  expect(await project.git('.', 'log', '--format=%s')).toBe('Two\nOne\nStart');

  const description = project.read(/PR text +(\S+)/.exec(stdout)![1]);
  expect(description).toMatch(
    /^# Two\n\n\*\*Passed.\*\* All \d+ checks passed[^]*## What was asked\n\n {4}# One[^]*# Two[^]*`a` added[^]*`b` added[^]*must know/,
  );
  expect(description + stdout).not.toContain(project.path());

  // Users' histories hold such digests for good.
  expect(await project.git('.', 'log', '-1', '--format=%b')).toContain('Harness-Increment: 98d1bdea379532ef');

  project.write({ '3.md': '# Three\nmake c', ...recipe('1.md', '2.md', '3.md') });
  expect((await project.harness(['extend', '.harness/spec.yaml'])).stdout).toContain('3 of 3 increments, attempt 1 of');
  expect((await project.harness(['run', '--new'])).stdout).toContain('3 of 3 increments, attempt 3 of');
});
