/** @module-tag slow */
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Node } from '../../harness/plugins/hedera/simulated/node.js';
import { exampleProject } from '../support/example.js';
import { judgedProject, scriptedJudge } from '../support/judged-app.js';
import { keyFilesOf, localLedger } from '../support/ledger.js';
import { filesHolding, PAY, payingApp, PAYS, PRESS_PAY } from '../support/paying-app.js';
import { isAlive, Project, shellAgent, spec } from '../support/project.js';

test.for([
  ['proof-wall', 'topic', 'C3', [['chain:C3'], []], ['CONSENSUSSUBMITMESSAGE']],
  ['x402-api', 'facilitator', 'C3', [['chain:C3'], []], ['CRYPTOTRANSFER']],
  [
    'hts-precompile',
    'token-forge',
    'C2',
    [['semantic:C2', 'chain:C2'], ['chain:C2'], []],
    ['ETHEREUMTRANSACTION', 'ETHEREUMTRANSACTION'],
  ],
] as const)(
  'the example %s goes through every tier, and its pretence is caught by the ledger alone',
  { timeout: 600_000 },
  async ([name, deployment, id, failing, types]) => {
    const project = exampleProject();
    project.env.XDG_STATE_HOME = path.join(project.scratch, 'state');

    const { code, cases, stderr } = await project.junit([`specs/${name}`]);

    expect(code, stderr).toBe(0);
    expect(cases).toMatchObject({
      [`chain-deploy:${deployment}`]: { state: 'passed' },
      [`chain:${id}`]: { state: 'passed' },
    });
    expect(project.report.history.map((attempt) => attempt.failing)).toEqual(failing);
    expect(project.report.chainValidation.assertions).toMatchObject([
      { transactions: types.map((type) => ({ type, status: 'SUCCESS' })) },
    ]);
    if (name === 'hts-precompile')
      expect(project.artifact('prompts/repair-attempt-2.txt')).toContain('Send at least 20 HBAR');
    expect(project.exists(`recordings/${name}/${id}.spec.mjs`)).toBe(true);
    expect(keyFilesOf(project.env)).toEqual([]);
  },
);

test('a replay signs too and is held to the ledger, and the key is in nothing that is kept', async () => {
  const ledger = await localLedger();
  const judge = scriptedJudge(`
    async C1({ use }) {
      await use('browser_navigate', { url: '/' });
      await use('verify_measurement', { expression: 'key.slice(2, 40)' }).catch(() => {});
      await use('start_assertion', { id: 'C1' });
      ${PRESS_PAY}
      await use('browser_console_messages');
      await use('browser_network_requests');
      await use('browser_take_screenshot').catch(() => {});
    },
    async C2({ use }) {
      await use('browser_navigate', { url: '/' });
      await use('verify_text', { target: '#wallet', equals: 'No wallet' });
    }`);
  const project = judgedProject(
    [PAYS, 'A visitor has no wallet.'],
    judge,
    { 'app/server.cjs': payingApp(1) },
    { chainValidation: ledger.settings },
  );
  Object.assign(project.env, ledger.env);
  const keys = watchKeys(project);

  expect((await project.validateSemantic()).code).toBe(0);
  expect(project.artifact('logs/checks/judge-calls.jsonl')).toContain('The page shows the signer');
  expect(project.report.semanticValidation.assertions.map(({ screenshot }) => Boolean(screenshot))).toEqual([
    false,
    true,
  ]);

  expect((await project.validateSemantic('--frozen')).code).toBe(0);
  expect(project.report.semanticValidation.assertions).toMatchObject([{ by: 'replay' }, { by: 'replay' }]);
  expect(project.statuses['chain:C1']).toBe('pass');

  project.write({ 'app/server.cjs': payingApp(2) });
  expect((await project.validateSemantic('--frozen')).code).toBe(1);
  expect(project.failing).toEqual(['chain:C1']);

  expect(keys.size).toBe(3);
  expect(filesHolding(project.scratch, ledger.operator.key, ...[...keys].map((key) => key.slice(0, 30)))).toEqual([]);
  expect(ledger.stranded()).toBe(0n);
});

test('with requiresWallet the routes have the key, and a failure leaves no trace or picture of it', async () => {
  const routes = [
    {
      name: 'home',
      path: '/',
      assertions: { visibleText: ['Wallet 0x', 'Absent'], selectors: ['#server:has-text("0x")'] },
    },
  ];
  const project = new Project({
    'specs/x.yaml': spec({
      validators: { playwright: 'smoke.yaml' },
      chainValidation: { network: 'simulated', expose: { envVars: ['APP_SIGNER'] } },
    }),
    'smoke.yaml': {
      server: { command: 'node server.cjs' },
      defaults: { requiresWallet: true, timeoutMs: 4000, hydrationTimeoutMs: 4000 },
      routes,
    },
    'app/server.cjs': payingApp(1),
  });
  const keys = watchKeys(project);

  await project.validate();

  expect(project.failing).toEqual(['playwright:route:home:text:Absent']);
  expect(keys.size).toBe(1);
  expect(filesHolding(project.scratch, ...keys)).toEqual([]);
  expect(
    fs.readdirSync(project.runDirectory, { recursive: true }).filter((file) => /\.(zip|png)$/.test(String(file))),
  ).toEqual([]);
});

const hasSandbox = spawnSync('bwrap', ['--ro-bind', '/', '/', '--unshare-pid', '--proc', '/proc', 'true']).status === 0;

test.runIf(hasSandbox).for([false, true])("an agent with sandbox: %s and the signer's key file", async (sandbox) => {
  const project = new Project();
  const agent = `ls ${project.env.HOME}/.local/state/vitest-harness/signers > seen`;
  project.write({
    'specs/x.yaml': spec({
      generator: shellAgent(agent, { sandbox }),
      requiredFiles: ['seen'],
      chainValidation: { network: 'simulated' },
    }),
  });

  expect((await project.run()).code).toBe(0);
  expect(project.artifact('workspace/seen')).toMatch(sandbox ? /^$/ : /^0x[\da-f]{40}\.json/);
});

/** The signers' keys, read from their files while those exist. */
function watchKeys(project: Project) {
  const keys = new Set<string>();
  const timer = setInterval(() => {
    for (const file of keyFilesOf(project.env))
      if (fs.existsSync(file)) keys.add(JSON.parse(fs.readFileSync(file, 'utf8')).key);
  }, 500);
  onTestFinished(() => clearInterval(timer));
  return keys;
}

/** A run that creates its signer, spends 1 HBAR, is topped up for the clean room, spends again, and sweeps. */
async function spendingRun(agent = 'touch a') {
  const ledger = await localLedger({ lagMs: 300 });
  const project = new Project({
    'specs/x.yaml': spec({
      generator: shellAgent(agent),
      chainValidation: { ...ledger.settings, deploy: { commands: ['node deploy.cjs'] } },
    }),
    'seed/deploy.cjs': `${PAY}\npay(process.env.HARNESS_SIGNER_PRIVATE_KEY, 1).then(() => process.exit(0));`,
  });
  Object.assign(project.env, ledger.env);
  const kill = () => process.kill(JSON.parse(project.artifact('status.json')).pid, 'SIGKILL');
  return { ledger, project, kill };
}

test.for([
  ['the creation is applied, but not answered', 'createAccount', 1],
  ["the creation's receipt is asked for", 'getTransactionReceipts', 1],
  ['the deploy command spends', 'cryptoTransfer', 1],
  ['the top-up is applied', 'cryptoTransfer', 2],
  ['the clean room spends', 'cryptoTransfer', 3],
  ['the sweep is applied, but its key file is still there', 'cryptoDelete', 1],
] as const)('killed when %s, `harness clean` leaves the operator short of fees alone', async ([, method, nth]) => {
  const { ledger, project, kill } = await spendingRun();
  const { answer } = Node.prototype;
  let calls = 0;
  const spy = vi.spyOn(Node.prototype, 'answer').mockImplementation(function (this: Node, name, request) {
    if (name === method && ++calls === nth) kill();
    return answer.call(this, name, request);
  });
  onTestFinished(() => spy.mockRestore());

  expect((await project.run()).output).toContain('SIGKILL');
  expect(keyFilesOf(project.env)).toHaveLength(1);

  expect((await project.harness(['clean'])).code).toBe(0);
  expect([ledger.stranded(), keyFilesOf(project.env)]).toEqual([0n, []]);
});

test('the next run sweeps what a killed one left', async () => {
  const { ledger, project, kill } = await spendingRun('touch started; sleep "${NAP:-0}"');
  const { done } = project.startHarness(['run', 'specs/x.yaml'], { NAP: '60' });
  await vi.waitFor(() => project.artifact('workspace/started'), 60_000);
  kill();
  await done;

  expect((await project.run()).code).toBe(0);
  expect([ledger.stranded(), keyFilesOf(project.env)]).toEqual([0n, []]);
});

test.for([
  ['the command line', 'SIGINT'],
  ['the command line', 'SIGKILL'],
  ['Vitest', 'SIGINT'],
] as const)('when %s gets %s, the run still sweeps', async ([front, signal]) => {
  const { ledger, project } = await spendingRun('touch started; sleep 60');
  const { child } =
    front === 'Vitest' ? project.startVitest(['run', 'specs/x']) : project.startHarness(['run', 'specs/x.yaml']);
  await vi.waitFor(() => project.artifact('workspace/started'), 60_000);

  const { pid } = JSON.parse(project.artifact('status.json'));

  child.kill(signal);

  await vi.waitFor(() => expect(isAlive(pid)).toBe(false), 60_000);
  expect(project.report.ending.kind).toBe('cancelled');
  expect([ledger.stranded(), keyFilesOf(project.env)]).toEqual([0n, []]);
});

test.for([
  ['fails', 'echo "process.exit(1)" > deploy.cjs', 1],
  ['is blocked', 'echo no > HARNESS_BLOCKED.md', 4],
] as const)('a run that %s sweeps', async ([, agent, code]) => {
  const { ledger, project } = await spendingRun(agent);

  expect((await project.run({ HARNESS_MAX_ATTEMPTS: '1' })).code).toBe(code);
  expect([ledger.state.accounts.size, ledger.stranded(), keyFilesOf(project.env)]).toEqual([3, 0n, []]);
});

test('a node that goes down under a deploy command is an abort, not a repair', async () => {
  const { project } = await spendingRun('touch started; sleep 1');
  const { done } = project.startHarness(['run', 'specs/x.yaml']);
  await vi.waitFor(() => project.artifact('workspace/started'), 60_000);
  const spy = vi.spyOn(Node.prototype, 'answer').mockImplementation(() => {
    throw new Error('down');
  });
  onTestFinished(() => spy.mockRestore());

  expect(await done).toMatchObject({ code: 3, output: expect.stringContaining('cannot be reached') });
  expect(project.report).toMatchObject({ attempts: 0, chainValidation: { sweep: { state: 'kept' } } });
});
