/** @module-tag slow */
import { expect, test } from 'vitest';
import { COUNTER, judgedProject, scriptedJudge } from '../support/judged-app.js';

const JUDGE = scriptedJudge(`
  async C1({ use }) {
    const isDisputed = fs.readFileSync(process.argv.at(-1), 'utf8').includes('It says All, in full');
    await use('browser_navigate', { url: '/' });
    await use('verify_text', { target: 'h1', matches: isDisputed ? '^All assertions' : '^Some assertions' });
  },
  C2: [{ do: 'verify_http', path: '/add', status: 200, bodyMatches: '^1$' }]`);

/** It builds with a defect, then only disputes, and then repairs and checks its repair. */
const AGENT = `
  import { spawnSync } from 'node:child_process';
  import fs from 'node:fs';
  const check = (file) => fs.writeFileSync(file, spawnSync('.harness-context/check').stdout);
  const turn = /attempt-(\\d)/.exec(process.env.HARNESS_PROMPT_FILE)[1];
  const right = ${JSON.stringify(COUNTER)};
  if (turn === '1') fs.writeFileSync('server.cjs', right.replace('count += 1', 'count += 2'));
  if (turn === '2') {
    check('../before.txt');
    fs.writeFileSync('HARNESS_DISPUTES.md', '- **C1**: It says All, in full.');
  }
  if (turn === '3') {
    fs.writeFileSync('server.cjs', right);
    check('../after.txt');
  }`;

test('an upheld dispute costs no attempt, and the agent can confirm a repair', { timeout: 300_000 }, async () => {
  const project = judgedProject(
    ['The page has its heading.', 'The first addition gives 1.'],
    JUDGE,
    { 'agent.mjs': AGENT },
    {
      generator: { provider: 'command', command: process.execPath, args: ['{root}/agent.mjs'] },
      maxAttempts: 2,
      reset: `node -e "fetch('{url}/reset')"`,
    },
  );

  const { code, output } = await project.run();

  expect(code, output).toBe(0);
  expect(project.report.history.map(({ failing }) => failing)).toEqual([
    ['semantic:C1', 'semantic:C2'],
    ['semantic:C2'],
    [],
  ]);
  expect(project.artifact('prompts/repair-attempt-2.txt')).toContain('once for each of: C1, C2\n');
  expect(project.artifact('before.txt')).toMatch(/FAIL semantic:C1[^]*FAIL semantic:C2/);
  expect(project.artifact('after.txt')).not.toContain('FAIL');
  expect(project.artifact('after.txt')).toContain('not checked here: semantic:C1\n');
  expect(project.artifact('report.html')).toContain('The agent disputed C1, and a fresh judge upheld that');

  const workspace = project.path(project.runDirectory, 'workspace');
  const rejudge = (ids: string) =>
    project.harness(['validate-semantic', 'specs/x.yaml', '--workspace', workspace, `--rejudge=${ids}`]);
  expect(await rejudge('C9')).toMatchObject({ code: 2, output: expect.stringContaining('no assertion "C9"') });
  expect((await rejudge('C1')).stdout).toMatch(/add --rejudge=C1 [^]*1 judged, 1 replayed/);
});
