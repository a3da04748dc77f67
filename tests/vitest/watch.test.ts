/** @module-tag slow */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loopPid } from '../support/kills.js';
import { commands, isAlive, Project, REPO, shellAgent, spec } from '../support/project.js';
import { FILLER } from '../support/web-app.js';

/** `vitest specs/x` on a pseudo-terminal, which util-linux's `script` provides. */
function watchInTerminal(project: Project) {
  const command = `stty cols 200 rows 50; exec node ${REPO}/node_modules/vitest/vitest.mjs specs/x`;
  const child = spawn('script', ['-qefc', command, '/dev/null'], {
    cwd: project.root,
    env: { ...project.env, TERM: 'xterm' },
  });
  onTestFinished(() => void child.kill());
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => (screen += chunk));
  const text = () => stripVTControlCharacters(screen);
  const until = (pattern: RegExp) =>
    vi.waitFor(() => expect(text()).toMatch(pattern), { timeout: 90_000, interval: 25 });
  return {
    text,
    until,
    exited: once(child, 'exit'),
    press: (keys: string) => void child.stdin.write(keys),
    /** Does something, and gives what is on the screen when Vitest waits again. */
    async after(action: () => void) {
      screen = '';
      action();
      await until(/(Waiting|Watching) for file changes/);
      return text();
    },
  };
}

const linux = test.runIf(process.platform === 'linux');
const linesIn = (project: Project, name: string) => project.read(project.env.HOME!, name).split('\n').slice(0, -1);

linux('watch mode checks each save in one open run, and pays only on a key press', async () => {
  const agent = `echo >> ~/turns; for name in $(sed -n 's/^make //p' .harness-context/prd.md); do touch $name; done`;
  const keys = { generator: shellAgent(agent), maxAttempts: 1, validators: { static: 's.json', commands: 'c.json' } };
  const required = (...files: string[]) => ({ 's.json': { fileAssertions: { required: files } } });
  const project = new Project({
    'prd.md': 'make a',
    'specs/x.yaml': spec(keys),
    'c.json': commands({ build: 'echo >> ~/builds' }),
    ...required('a', 'new/deep/b'),
  });
  const counts = () => ({ turns: linesIn(project, 'turns').length, builds: linesIn(project, 'builds').length });
  const terminal = watchInTerminal(project);

  expect(await terminal.after(() => {})).toMatch(/1 failed[^]*Press c to have the agent repair/);
  const workspace = `${project.runDirectory}/workspace`;
  await sleep(500);
  expect(terminal.text()).not.toContain('RERUN');

  expect(await terminal.after(() => project.write({ [`${workspace}/new/deep/b`]: '' }))).toMatch(
    /4 passed \| 4 skipped/,
  );
  expect(counts()).toEqual({ turns: 1, builds: 2 });
  expect(await terminal.after(() => project.write(required('a', 'c')))).toContain('c does not exist');
  expect(counts()).toEqual({ turns: 1, builds: 2 });

  const mistaken = await terminal.after(() => project.write({ 'specs/x.yaml': spec({ ...keys, maxAtempts: 2 }) }));
  expect(mistaken).toContain('Unknown key "maxAtempts"');
  expect(mistaken).not.toContain('Press c');
  await terminal.after(() => project.write({ 'specs/x.yaml': spec(keys) }));
  expect(await terminal.after(() => project.write({ 'prd.md': 'make c' }))).toContain(
    'Press c to continue with the changed brief',
  );

  terminal.press('t');
  await terminal.until(/Input test name pattern/);
  await terminal.after(() => terminal.press('c\u007F\r'));
  await terminal.after(() => fs.appendFileSync(project.path('vitest.config.js'), '\n'));
  expect(counts().turns).toBe(1);

  expect(await terminal.after(() => terminal.press('c'))).toMatch(/Tests +8 passed/);
  expect(await project.commits()).toEqual(['Seed', 'Attempt 1', 'Edits by the user', 'Attempt 2']);
  expect(await terminal.after(() => fs.rmSync(`${workspace}/a`))).toContain('a does not exist');
  expect(project.report).toMatchObject({ workspacePath: workspace, cycle: 2, passed: true });

  terminal.press('q');
  await terminal.exited;
  expect(isAlive(loopPid(project)!)).toBe(false);
});

linux('the server stays warm, a build that writes a file starts no storm, and Ctrl-C leaves nothing', async () => {
  const server = `const fs = require('fs'); fs.appendFileSync(process.env.HOME + '/servers', process.pid + '\\n');
    require('http').createServer((_, response) => response.setHeader('content-type', 'text/html').end(fs.readFileSync('page.html'))).listen(process.env.PORT)`;
  const project = new Project({
    'specs/x.yaml': spec({ maxAttempts: 1, validators: { playwright: 'smoke.yaml', commands: 'c.json' } }),
    'seed/server.cjs': server,
    'seed/page.html': FILLER,
    'c.json': commands({ build: 'true' }),
    'smoke.yaml': {
      server: { command: 'node server.cjs', reloads: ['page.html', 'stamp'] },
      routes: [{ name: 'home', path: '/', assertions: { visibleText: ['Hello'] } }],
    },
  });
  const terminal = watchInTerminal(project);
  expect(await terminal.after(() => {})).toContain('1 failed');

  const saved = await terminal.after(() =>
    project.write({ [`${project.runDirectory}/workspace/page.html`]: `${FILLER} Hello` }),
  );
  expect(saved).not.toContain('failed');
  expect(linesIn(project, 'servers')).toHaveLength(1);

  project.write({ 'c.json': commands({ build: 'echo >> stamp' }) });
  await terminal.until(/Changed while the checks ran, again: stamp/);
  await sleep(1000);
  expect(project.artifact('workspace/stamp')).toBe('\n\n\n');

  terminal.press('\u0003');
  await terminal.exited;
  await expect
    .poll(() => [loopPid(project)!, ...linesIn(project, 'servers')].filter(isAlive), { timeout: 20_000 })
    .toEqual([]);
});
