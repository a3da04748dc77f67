/** @module-tag slow */
import { expect, test } from 'vitest';
import { commands, Project, shellAgent, spec } from '../support/project.js';

/** A script for each turn. */
const turns = (...scripts: string[]) =>
  shellAgent(
    `echo >> ~/turns; case $(wc -l < ~/turns | tr -d ' ') in ${scripts.map((each, n) => `${n + 1}) ${each};;`).join(' ')} esac`,
  );

test('a task needs no spec file, and can be continued by its run alone', async () => {
  const project = new Project({
    'plan.txt': '\uFEFF# stages\r\n\r\nhas file :: test -f out.txt\r\n',
    '.gitignore': 'node_modules',
  });
  await project.git('.', 'init');
  await project.git('.', 'add', '.');
  await project.git('.', 'commit', '-m', 'start');
  const agent = 'if [ -f out.txt ]; then echo fixed > out.txt; else cat > out.txt; fi';
  const args = ['--task', 'Say $(touch pwned) "hi"', '--run-cmd', agent, '--max-attempts', '1'];

  const first = await project.harness([
    'run',
    ...args,
    '--verify-plan',
    'plan.txt',
    '--verify-cmd',
    'grep -x fixed out.txt',
  ]);
  const status = JSON.parse((await project.harness(['status', '--json'])).stdout);

  expect(first.code).toBe(1);
  expect(status).toMatchObject({
    state: 'failed',
    passing: expect.arrayContaining(['command:has file']),
    failing: ['command:verify'],
  });
  expect(project.read(status.runDirectory, 'workspace/out.txt')).toContain('Say $(touch pwned) "hi"');
  expect(project.exists(status.runDirectory, 'workspace/pwned')).toBe(false);
  expect((await project.harness(['run', '--continue', 'latest'])).code).toBe(0);
  expect(await project.git('.', 'status', '--short')).toBe('');

  project.write({ 'plan.txt': 'ok::true\nnpm test' });
  const bad = await project.harness(['run', ...args, '--verify-plan', 'plan.txt']);
  expect(bad).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('plan.txt:2: This line is not "name::command"'),
  });
});

test('an attempt that makes things worse is rolled back, and its commit is kept', async () => {
  const generator = turns('touch a b', 'rm a; mkdir junk; touch junk/x', 'touch c');
  const project = new Project({ 'specs/x.yaml': spec({ generator, requiredFiles: ['a', 'b', 'c'] }) });

  const { code } = await project.harness(['run', 'specs/x.yaml', '--rollback']);

  expect(code).toBe(0);
  expect(await project.commits()).toEqual(['Seed', 'Attempt 1', 'Attempt 2', 'Roll back attempt 2', 'Attempt 3']);
  expect(project.exists(project.runDirectory, 'workspace/junk')).toBe(false);
  expect(project.artifact('prompts/repair-attempt-3.txt')).toMatch(/was undone.*It broke: required-file:a\n/);
  expect(project.artifact('prompts/repair-attempt-3.txt')).not.toContain('FAIL required-file:a');
});

test('attempts without progress go to the stronger agent, or to a person', async () => {
  // Mending one check by breaking another is progress only once.
  const generator = turns('touch a', 'mv a b', 'mv b a', 'true');
  const escalation = { after: 2, generator: shellAgent('touch a b') };
  const files = { 'specs/x.yaml': spec({ generator, escalation, requiredFiles: ['a', 'b'], maxAttempts: 9 }) };
  const [switched, stopped] = [new Project(files), new Project(files)];

  const results = await Promise.all([
    switched.run(),
    stopped.harness(['run', 'specs/x.yaml', '--escalate-after', '1', '--stop-on-escalation']),
  ]);

  expect(results.map(({ code }) => code)).toEqual([0, 4]);
  expect(switched.report).toMatchObject({
    attempts: 5,
    warnings: ['Attempt 4 changed nothing.', expect.stringContaining('stronger agent')],
  });
  expect(stopped.report).toMatchObject({ attempts: 3, ending: { kind: 'escalated' } });
  expect(stopped.artifact('handoff.md')).toMatch(/needs a person\n\n {4}1 attempt in a row made no progress/);
});

test('a failure that is gone after a turn that changed nothing is flaky', async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      generator: shellAgent('touch a'),
      validators: { commands: 'c.json' },
      retryFailures: false,
    }),
    'c.json': commands({ steady: 'true', coin: 'test -f ~/tossed || { touch ~/tossed; echo tails; false; }' }),
  });

  const { code, stdout } = await project.run();

  expect({ code, attempts: project.report.attempts }).toEqual({ code: 0, attempts: 2 });
  expect(project.statuses).toMatchObject({ 'command:steady': 'pass', 'command:coin': 'advisory' });
  expect(stdout).toMatch(/FLAKY command:coin\n[^]*tails/);
});
