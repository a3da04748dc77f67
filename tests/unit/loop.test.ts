import { expect, test } from 'vitest';
import { prepareJob } from '../../harness/job/prepare.js';
import { directoryFor } from '../../harness/job/run-directory.js';
import { runLoop } from '../../harness/loop/loop.js';
import { earnsRepair } from '../../harness/model/check.js';
import { Project, spec, type Files } from '../support/project.js';

/** The whole loop in this process, with real git. Only the suite around an attempt is left out. */
async function loop(keys: object, files: Files) {
  const project = new Project({ 'specs/x.yaml': spec(keys), ...files });
  const { signal } = new AbortController();
  const { job } = await prepareJob(project.path('specs/x.yaml'), { agentIdleMs: 60_000 }, project.env, signal);
  if (job instanceof Error) throw job;
  const { ending, report } = await runLoop(job, directoryFor(job), {
    env: project.env,
    signal,
    onEvent() {},
    onWarning() {},
    async runAttempt({ runChecks, promptFor }) {
      const outcomes = await runChecks();
      const failures = outcomes.filter(earnsRepair);
      return { outcomes, repairPrompt: failures.length > 0 ? promptFor(failures, outcomes) : undefined };
    },
  });
  return { ending: ending.kind, failing: report!.history.map(({ failing }) => failing), proven: report!.proof?.proven };
}

const WRITES = { 'turns/1/files/a': '', 'turns/2/files/b': '' };

test.each([
  ['a repair', { requiredFiles: ['a', 'b'] }, WRITES, 'passed', [['required-file:b'], []], true],
  ['a spent budget', { requiredFiles: ['b'], maxAttempts: 1 }, WRITES, 'failed', [['required-file:b']], undefined],
  ['a change that proves nothing', { requiredFiles: ['seed.txt'] }, WRITES, 'passed', [[]], false],
  [
    'an idle agent',
    { requiredFiles: ['seed.txt'] },
    { 'turns/1/files/GENERATION_NOTES.md': '' },
    'blocked',
    [['harness:proof']],
    false,
  ],
  ['a human gate', { requiredFiles: ['a'], humanGate: true }, WRITES, 'awaiting-approval', [[]], true],
])('%s', async (_, keys, files, ending, failing, proven) => {
  expect(await loop(keys, files)).toEqual({ ending, failing, proven });
});
