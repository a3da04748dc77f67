import { expect, test } from 'vitest';
import { localLedger } from '../support/ledger.js';
import { NO_BROWSER } from '../support/new-user.js';
import { commands, Project, shellAgent, spec } from '../support/project.js';

async function doctor(project: Project, flags: string[], env = {}) {
  const { code, stdout } = await project.harness(['doctor', '--json', ...flags], env);
  const { findings } = JSON.parse(stdout);
  return {
    code,
    ...Object.fromEntries(findings.map(({ subject, state, message }) => [subject, `${state}: ${message}`])),
  };
}

test('doctor names all that is lacking, each with its remedy, and --recipe-only only reads', async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      generator: { provider: 'claude', command: 'no-such-agent' },
      validators: { commands: 'c.json', playwright: 's.yaml' },
      chainValidation: {},
    }),
    'c.json': commands({ build: 'no-such-tool build' }),
    's.yaml': { server: { command: 'node server.js' }, routes: [{ name: 'home', path: '/' }] },
    'vitest.config.js': 'export default {};',
  });

  expect(await doctor(project, [], NO_BROWSER)).toMatchObject({
    code: 3,
    node: expect.stringMatching(/^ok/),
    git: expect.stringMatching(/^ok: git version/),
    plugin: expect.stringMatching(/^warning: .*\nAdd `import/),
    spec: expect.stringMatching(/^ok/),
    programs: expect.stringMatching(/^missing: .*no-such-tool.*\nInstall it/),
    browser: expect.stringMatching(/^missing: .*\nRun `npx playwright install/),
    agent: expect.stringMatching(/^missing: .*no-such-agent.*\nCorrect/),
    operator: expect.stringMatching(/^missing: HEDERA_OPERATOR_ID.*\nExport/),
  });
  project.write({ 'prd.md': 'REPLACE_ME' });
  expect(await doctor(project, ['--recipe-only'])).toEqual({ code: 2, spec: expect.stringContaining('prd.md:1') });
});

test('doctor starts the agent, and asks the ledger, only when told to', async () => {
  const ledger = await localLedger();
  const project = new Project({
    'specs/x.yaml': spec({
      generator: shellAgent('touch "$HOME/started"; echo Please log in; exit 1'),
      requiredFiles: ['a'],
      chainValidation: ledger.settings,
    }),
  });
  const env = { ...ledger.env, HEDERA_OPERATOR_ID: '0.0.987654' };

  expect((await doctor(project, [], env)).code).toBe(0);
  expect(project.exists('../home/started')).toBe(false);
  expect(await doctor(project, ['--ask-agent', '--ask-ledger'], env)).toMatchObject({
    code: 3,
    login: expect.stringContaining('Please log in'),
    operator: expect.stringContaining('0.0.987654 does not exist'),
  });
});
