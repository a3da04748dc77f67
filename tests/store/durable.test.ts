/** @module-tag slow */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { kill, loopPid } from '../support/kills.js';
import { isAlive, Project, shellAgent, spec } from '../support/project.js';

const WAIT = { timeout: 60_000, interval: 20 };

/** Its agent starts a stray, then waits for ~/go. */
async function startStuck() {
  const agent = `echo >> ~/turns; touch half; setsid sleep 300 & echo $! > ~/stray; echo $$ > ~/agent
    while [ ! -f ~/go ]; do sleep 0.02; done; touch a`;
  const project = new Project({
    'specs/x.yaml': spec({ generator: shellAgent(agent), requiredFiles: ['a'], maxAttempts: 1 }),
  });
  const home = (name: string) => project.path(project.env.HOME!, name);
  const running = project.startHarness(['run', 'specs/x.yaml']);
  await expect.poll(() => project.exists(home('agent')) && project.read(home('agent')), WAIT).toMatch(/\d\n/);
  const status = async () => JSON.parse((await project.harness(['status', '--json'])).stdout);
  return { project, home, running, status };
}

test('a run has one writer and a heartbeat; killed, it resumes its turn and ends what it left', async () => {
  const { project, home, running, status } = await startStuck();
  const [stray, agent] = [project.read(home('stray')), project.read(home('agent'))];

  const second = await project.resume();
  expect(second).toMatchObject({ code: 3, stderr: expect.stringContaining(`in use by process ${loopPid(project)}`) });
  const alive = await status();
  expect(alive).toMatchObject({ state: 'running', pid: loopPid(project), attempts: 0, command: null });
  await expect.poll(() => JSON.parse(project.artifact('status.json')).heartbeatAt, WAIT).not.toBe(alive.heartbeatAt);
  expect((await project.harness(['clean', '--keep', '0', '--yes'])).stdout).toContain('No run is old');

  process.kill(running.child.pid!, 'SIGSTOP');
  kill(loopPid(project), running.child.pid);
  await running.done;
  expect((await project.harness(['status'])).stdout).toMatch(
    /^x: died\n[^]*next +generate: the agent's attempt 1 of 1\n/,
  );
  expect(isAlive(stray)).toBe(true);

  project.write({ [`${project.runDirectory}/history.git/index.lock`]: '' });
  const resumed = project.resume();
  await expect.poll(() => project.read(home('turns')), WAIT).toBe('\n\n');
  expect([stray, agent].filter(isAlive)).toEqual([]);
  project.write({ [home('go')]: '' });

  expect((await resumed).code).toBe(0);
  expect(project.report).toMatchObject({ cycle: 1, attempts: 1 });
  expect(project.artifact('prompts/generator-attempt-1.txt')).toContain('was interrupted');
  expect(fs.readdirSync(project.env.TMPDIR!)).toEqual([]);
});

test('a turn that finishes after the harness died is not paid for again', async () => {
  const { project, home, running } = await startStuck();
  process.kill(running.child.pid!, 'SIGSTOP');
  kill(loopPid(project), running.child.pid);
  project.write({ [home('go')]: '' });
  await expect.poll(() => project.exists(project.runDirectory, 'cache/turn-receipt'), WAIT).toBe(true);

  // A second increment makes this a new cycle, and takes the one further turn.
  const keys = { generator: shellAgent('echo >> ~/turns; touch b'), requiredFiles: ['a'] };
  project.write({ '2.md': 'More.', 'specs/x.yaml': spec({ ...keys, prd: ['prd.md', '2.md'] }) });
  expect((await project.resume()).code).toBe(0);
  expect(project.read(home('turns'))).toBe('\n\n');
  expect(await project.commits()).toEqual(['Seed', 'Attempt 1', 'Attempt 2']);
});

test('a cancelled run has a handoff, and its half-done turn is told apart from later edits', async () => {
  const { project, home, running } = await startStuck();
  running.child.kill('SIGINT');
  expect((await running.done).code).toBe(130);
  expect(project.artifact('handoff.md')).toMatch(/^# x: cancelled[^]*--continue/);

  project.write({ [home('go')]: '', [`${project.runDirectory}/workspace/mine`]: '' });
  expect((await project.resume()).code).toBe(0);
  expect(await project.commits()).toEqual(['Seed', 'What the run left uncommitted', 'Edits by the user', 'Attempt 1']);
});
