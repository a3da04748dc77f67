/** @module-tag slow */
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { kill, loopPid, threeAttempts } from '../support/kills.js';
import { isAlive, SOAK, type Project } from '../support/project.js';

/** `KILLS=200` sets their number, and `KILLS_PART=2/4` runs the second of four parts of the same kills. */
const COUNT = Number(process.env.KILLS ?? (SOAK ? 50 : 3));
const [PART, PARTS] = (process.env.KILLS_PART ?? '1/1').split('/').map(Number);
if (![COUNT, PART, PARTS].every(Number.isInteger) || PART < 1 || PART > PARTS || PARTS > COUNT)
  throw new Error('KILLS must be a number, such as 200, and KILLS_PART a part of them, such as 2/4.');

const KILLS = fc
  .sample(
    fc.record({
      thousandths: fc.noBias(fc.integer({ min: 0, max: 999 })),
      victim: fc.constantFrom('command line', 'loop', 'both', 'both'),
    }),
    { seed: 6, numRuns: COUNT },
  )
  .filter((_, index) => index % PARTS === PART - 1);

const treeOf = (project: Project) => project.git(`${project.runDirectory}/history.git`, 'rev-parse', 'main^{tree}');

async function start(project: Project) {
  const running = project.startHarness(['run', 'specs/x.yaml']);
  await expect.poll(() => loopPid(project), { timeout: 60_000, interval: 5 }).toBeDefined();
  return { ...running, startedAt: performance.now() };
}

let alone: Promise<{ tree: string; statuses: object; ms: number }> | undefined;

/** What each killed run must come to. Whichever test is first makes it. */
async function runLeftAlone() {
  const project = threeAttempts();
  const { done, startedAt } = await start(project);
  expect((await done).code).toBe(0);
  return { ms: performance.now() - startedAt, tree: await treeOf(project), statuses: project.statuses };
}

test.each(KILLS)('kill -9 of $victim at $thousandths/1000 of the run', async ({ thousandths, victim }) => {
  const whole = await (alone ??= runLeftAlone());
  const project = threeAttempts();
  const { child, done } = await start(project);
  await sleep((whole.ms * thousandths) / 1000);
  // Stopped first, so that it cannot tidy up after the loop.
  if (victim === 'both') child.kill('SIGSTOP');
  if (victim !== 'command line') kill(loopPid(project));
  if (victim !== 'loop') child.kill('SIGKILL');
  await done;

  const { code, output } = await project.resume();

  expect(code, output).toBe(0);
  expect({ tree: await treeOf(project), statuses: project.statuses }).toEqual({
    tree: whole.tree,
    statuses: whole.statuses,
  });
  expect(project.report.attempts).toBe(3);
  expect(project.read(project.env.HOME!, 'finished')).toBe('1\n2\n3\n');
  expect(project.read(project.env.HOME!, 'pids').trim().split('\n').filter(isAlive)).toEqual([]);
  expect(fs.readdirSync(project.env.TMPDIR!)).toEqual([]);
});
