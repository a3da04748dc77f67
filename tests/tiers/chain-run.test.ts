/** @module-tag slow */
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { prepareJob } from '../../harness/job/prepare.js';
import { judgedProject, scriptedJudge } from '../support/judged-app.js';
import { keyFilesOf, localLedger, mirrorDouble } from '../support/ledger.js';
import { filesHolding, PAY, payingApp, PAYS, PRESS_PAY } from '../support/paying-app.js';
import { Project, REPO, shellAgent, spec } from '../support/project.js';

function prepare(file: string, options: object = {}) {
  return prepareJob(file, { agentIdleMs: 1000, ...options }, {}, new AbortController().signal);
}

test('deploy commands run with no judge, a failure is repaired, and no key or HBAR is lost', async () => {
  const ledger = await localLedger();
  const project = new Project();
  const seen = path.join(project.scratch, 'seen');
  const command = `env | tee -a ${seen}; KEY="$APP_SIGNER" node deploy.cjs`;
  project.write({
    'specs/x.yaml': spec({
      generator: shellAgent(`env >> ${seen}-by-agent; if [ -f hbar ]; then echo 1 > hbar; else echo 50 > hbar; fi`),
      chainValidation: {
        ...ledger.settings,
        expose: { envVars: ['APP_SIGNER'] },
        deploy: { commands: [{ name: 'pay', command }] },
      },
    }),
    'seed/deploy.cjs': `${PAY}\npay(process.env.KEY, Number(require('fs').readFileSync('hbar', 'utf8'))).then(() => process.exit(0));`,
  });

  const { code, output } = await project.run({ ...ledger.env, COPY: `0x${ledger.operator.key}` });

  expect(code, output).toBe(0);
  expect(project.report.history.map(({ failing }) => failing)).toEqual([['chain-deploy:pay'], []]);
  expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(
    /- 0\.0\.1001-\d+-\d{9}: CRYPTOTRANSFER, INSUFFICIENT_ACCOUNT_BALANCE/,
  );
  expect(project.report.chainValidation).toMatchObject({
    network: 'local',
    standIn: false,
    signer: { accountId: '0.0.1001' },
    sweep: { state: 'deleted' },
  });
  expect([ledger.stranded(), keyFilesOf(project.env)]).toEqual([0n, []]);

  // Two attempts and the clean room, all with one signer.
  const keys = [...fs.readFileSync(seen, 'utf8').matchAll(/^HARNESS_SIGNER_PRIVATE_KEY=0x([\da-f]{64})$/gm)].map(
    ([, key]) => key,
  );
  expect(keys).toEqual(Array(3).fill(keys[0]));
  expect(filesHolding(project.scratch, ledger.operator.key)).toEqual([]);
  expect(filesHolding(project.scratch, keys[0])).toEqual(['seen']);
  expect(output).not.toContain(keys[0]);
});

test('a bad operator stops the run before any agent starts', async () => {
  const ledger = await localLedger({ operatorHbar: 1 });
  const project = new Project({
    'specs/x.yaml': spec({ generator: shellAgent('touch a'), requiredFiles: ['a'], chainValidation: ledger.settings }),
  });

  const { code, output } = await project.run(ledger.env);

  expect([code, project.report.history]).toEqual([3, []]);
  expect(output).toContain('The operator 0.0.2 has 1 HBAR');
});

test('a failure while the relay is down is an abort, and no repair is paid for', async () => {
  const ledger = await localLedger();
  const relay = await mirrorDouble(() => [503, {}]);
  const chainValidation = {
    network: 'local',
    local: { ...ledger.settings.local, relay },
    deploy: { commands: ['false'] },
  };
  const project = new Project({
    'specs/x.yaml': spec({ generator: shellAgent('echo turn >> turns'), chainValidation }),
  });

  const { code, output } = await project.run(ledger.env);

  expect([code, project.artifact('workspace/turns')]).toEqual([3, 'turn\n']);
  expect(output).toContain(`The JSON-RPC relay at ${relay} does not answer (HTTP 503`);
});

test('after a kill, `harness clean` brings the HBAR back', async () => {
  const ledger = await localLedger();
  const project = new Project({
    'specs/x.yaml': spec({
      generator: shellAgent('touch started; sleep 60'),
      requiredFiles: ['a'],
      chainValidation: ledger.settings,
    }),
  });
  const { done } = project.startHarness(['run', 'specs/x.yaml'], ledger.env);
  await vi.waitFor(() => project.artifact('workspace/started'), 60_000);

  process.kill(JSON.parse(project.artifact('status.json')).pid, 'SIGKILL');
  expect((await done).output).toContain('harness clean');
  expect(ledger.stranded()).toBe(1_000_000_000n);

  expect(await project.harness(['clean'], ledger.env)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('0.0.1001 was deleted'),
  });
  expect([ledger.stranded(), keyFilesOf(project.env)]).toEqual([0n, []]);
});

test('an app that only says "Paid" fails, though the judge passes it', async () => {
  const judge = scriptedJudge(
    `async C1({ use }) { ${PRESS_PAY} await use('mirror_get', { route: '/accounts/0.0.1001' }); }`,
  );
  const project = judgedProject(
    [PAYS],
    judge,
    { 'app/server.cjs': payingApp(50) },
    { chainValidation: { network: 'simulated' } },
  );

  expect((await project.validateSemantic()).code).toBe(1);

  expect(project.statuses).toMatchObject({ 'semantic:C1': 'pass', 'chain:C1': 'fail' });
  expect(project.evidence('chain:C1')).toMatch(/a transfer of 1 HBAR[^]*INSUFFICIENT_ACCOUNT_BALANCE/);
  expect(project.exists('recordings/x/C1.spec.mjs')).toBe(false);
  expect(project.report.chainValidation).toMatchObject({
    standIn: true,
    assertions: [{ id: 'C1', passed: false, transactions: [{ type: 'CRYPTOTRANSFER' }] }],
  });
  expect(project.report.warnings).toEqual([expect.stringContaining('stand-in')]);
  expect(project.artifact('prompts/validator-attempt-0.txt')).toContain('0.0.1001');
  expect(project.artifact('logs/checks/judge-calls.jsonl')).toMatch(/Wallet \[redacted\][^]*ECDSA_SECP256K1/);
});

const LOCAL = { node: '127.0.0.1:1', mirror: 'http://127.0.0.1:1' };

test.for([
  [{ chainValidation: { network: 'Mainnet' } }, 'would spend real money'],
  [{ chainValidation: { network: 'local' } }, 'its addresses are missing'],
  [{ chainValidation: { local: LOCAL } }, 'has no effect on testnet'],
  [
    { chainValidation: { network: 'local', local: { ...LOCAL, node: 'node.example:50211' } } },
    'not an address on this machine',
  ],
  [
    {
      chainValidation: {
        deploy: {
          commands: [
            { name: 'a', command: 'true' },
            { name: 'a', command: 'true' },
          ],
        },
      },
    },
    '"chain-deploy:a" already belongs',
  ],
  [{}, 'C1 has "ledger", but "chainValidation" is not enabled'],
  [
    { chainValidation: {} },
    'C1 has "ledger", but is not "executableWithTestSigner"',
    { ...PAYS, executableWithTestSigner: false },
  ],
  [
    {},
    '"requiresWallet" needs',
    'It works.',
    { 'smoke.yaml': { server: { command: 'x' }, defaults: { requiresWallet: true } } },
  ],
] as const)('spec mistake %# is refused', async ([keys, message, assertion = PAYS, files = {}]) => {
  const { job } = await prepare(judgedProject([assertion], '', files, keys).path('specs/x.yaml'));
  expect(job).toMatchObject({ code: 'bad-spec', message: expect.stringContaining(message) });
});

test('a real network is paid for, and a plain validate leaves it out', async () => {
  const plan = async (network: string, options: object = {}) => {
    const chainValidation = { network, deploy: { commands: ['true'] } };
    const project = new Project({ 'specs/x.yaml': spec({ requiredFiles: ['a'], chainValidation }) });
    const { paid, checks, job } = await prepare(project.path('specs/x.yaml'), options);
    return { paid, deploys: checks.some(({ id }) => id === 'chain-deploy:1'), caveats: job.caveats.join() };
  };
  const validate = { validate: { workspace: REPO, cleanRoom: false } };

  expect(await plan('testnet')).toEqual({ paid: true, deploys: true, caveats: '' });
  expect(await plan('simulated', validate)).toMatchObject({ paid: false, deploys: true });
  expect(await plan('testnet', validate)).toEqual({
    paid: false,
    deploys: false,
    caveats: expect.stringContaining('not checked'),
  });
});
