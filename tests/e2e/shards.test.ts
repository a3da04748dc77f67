/** @module-tag slow */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { keyFilesOf, localLedger } from '../support/ledger.js';
import { isAlive, Project, shellAgent, SOAK, spec } from '../support/project.js';
import { FILLER, webApp } from '../support/web-app.js';

const TRIALS = 10;

test.runIf(SOAK)(
  `2 agents x ${TRIALS} trials, killed on the way, share no port or signer and leave nothing behind`,
  async () => {
    const ledger = await localLedger();
    const agents = {
      steady: shellAgent('touch a'),
      erratic: shellAgent('touch b; case $PWD in *[13579]/workspace) touch a;; esac'),
    };
    const project = new Project({
      'specs/x.yaml': spec({
        trials: TRIALS,
        matrix: { agents },
        maxAttempts: 1,
        requiredFiles: ['a'],
        validators: { playwright: 'smoke.yaml' },
        chainValidation: {
          ...ledger.settings,
          deploy: { commands: ['echo $HARNESS_SIGNER_ACCOUNT_ID > ~/signer-$$'] },
        },
      }),
      'seed/server.cjs': webApp({ '/': FILLER }),
      'smoke.yaml': {
        server: { command: 'echo $$ >> ~/servers; exec node server.cjs' },
        routes: [{ name: 'home', path: '/' }],
      },
    });

    const first = project.startHarness(['run', 'specs/x.yaml'], ledger.env);
    const servers = () =>
      project.exists(project.env.HOME!, 'servers') ? project.read(project.env.HOME!, 'servers').trim().split('\n') : [];
    await expect.poll(() => servers().length, { timeout: 300_000 }).toBeGreaterThanOrEqual(TRIALS);
    first.child.kill('SIGKILL');
    const { code, output } = await project.harness(['run', 'specs/x.yaml', '--continue', 'latest'], ledger.env);

    expect(code, output).toBe(1);
    const { cells, trials } = JSON.parse(project.artifact('summary.json'));
    expect(cells).toMatchObject([
      { graded: TRIALS, passed: TRIALS },
      { graded: TRIALS, passed: TRIALS / 2, failingChecks: [{ id: 'required-file:a', atTheEnd: TRIALS / 2 }] },
    ]);
    const signers = trials.map(
      ({ name }) => JSON.parse(project.artifact(`${name}/reports/report.json`)).chainValidation.signer.accountId,
    );
    expect(new Set(signers).size).toBe(2 * TRIALS);
    expect([ledger.stranded(), keyFilesOf(project.env), servers().filter(isAlive)]).toEqual([0n, [], []]);
    expect(fs.readdirSync(project.env.TMPDIR!)).toEqual([]);
  },
  1_200_000,
);
