/** @module-tag slow */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { stop } from '../support/hook.js';
import { commands, Project, REPO, spec, type Files } from '../support/project.js';
import { FILLER, webApp } from '../support/web-app.js';

test('the hook blocks while a check fails, gives up after maxAttempts, and trusts a pass only until a change', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ maxAttempts: 3, validators: { commands: 'commands.json' } }),
    'commands.json': {
      commands: [
        { name: 'greet', command: 'echo . >> ~/ran; cat greeting' },
        { name: 'secret', command: 'grep -q hello greeting', hidden: true },
      ],
    },
    '.gitignore': 'node_modules\ngreeting',
  });

  const { decision, reason } = await stop(project, 'claude');
  expect(decision).toBe('block');
  expect(reason).toMatch(/attempt 1 of 3[^]*### FAIL command:greet[^]*No such file/);
  expect(reason).not.toContain('secret');
  expect(project.read(/full output: (.*)/.exec(reason)![1])).toContain('No such file');
  expect(await stop(project, 'gemini')).toMatchObject({ decision: 'deny', reason: expect.stringContaining('2 of 3') });
  expect(await stop(project, 'cursor', { conversation_id: 'one', status: 'aborted' })).toEqual({});
  expect(await stop(project, 'cursor', { conversation_id: 'one' })).toHaveProperty('followup_message');
  expect(await stop(project, 'codex')).toEqual({
    systemMessage: expect.stringMatching(/after 3 repairs: command:greet/),
  });

  project.write({ greeting: 'hello' });
  expect(await stop(project, 'claude')).toEqual({});
  const [ran, run] = [project.read('../home/ran'), project.runDirectory];
  expect(await stop(project, 'claude')).toEqual({});
  expect([project.read('../home/ran'), project.runDirectory]).toEqual([ran, run]);

  project.write({ greeting: 'howdy' });
  expect((await stop(project, 'claude')).reason).toMatch(/attempt 1 of 3[^]*### FAIL hidden/);
  expect(await stop(project, 'claude', {}, { HARNESS_PROCESS_TAGS: 'a-run' })).toEqual({});
});

test('the first block comes at the first failure, and the last block and a release after every check', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ maxAttempts: 3, validators: { commands: 'commands.json' } }),
    'commands.json': {
      commands: [
        { name: 'slow', command: 'while [ -e hangs ]; do sleep 0.1; done', needs: [] },
        ...['a', 'b', 'c'].map((name) => ({ name, command: `cat ${name}`, ...(name === 'a' && { needs: [] }) })),
      ],
    },
    hangs: '',
  });
  const told = async () => (await stop(project, 'claude')).reason?.match(/(?<=FAIL command:)\w+|not run yet/g);

  expect(await told()).toEqual(['a', 'not run yet']);
  expect(project.statuses['command:slow']).toBe('not-run');
  expect(await told()).toEqual(['a', 'not run yet']);
  fs.rmSync(project.path('hangs'));
  expect(await told()).toEqual(['a', 'b', 'c']);
  expect((await stop(project, 'claude')).systemMessage).toContain('command:a, command:b, command:c');

  expect(await told()).toEqual(['a', 'not run yet']);
  project.write({ a: '' });
  expect(await told()).toEqual(['b', 'c']);
  project.write({ b: '', c: '' });
  expect(await stop(project, 'claude')).toEqual({});
  expect(Object.values(project.statuses)).toEqual(['pass', 'pass', 'pass', 'pass']);
});

test('the hook keeps the order of routes that are not said to be independent', async () => {
  const answer = (before: string, status: string) => ({
    handler: `(_, response) => { ${before}; response.writeHead(${status}, { 'content-type': 'text/html' }).end('${FILLER}'); }`,
  });
  const app = (homeStatus: string) =>
    webApp({
      '/home': answer('globalThis.isSetUp = true', homeStatus),
      '/catalog': answer('globalThis.isFilled = true', 'globalThis.isSetUp ? 200 : 404'),
    });
  const project = new Project({
    'specs/x.yaml': spec({ validators: { playwright: 'smoke.yaml' } }),
    'smoke.yaml': { server: { command: 'node server.cjs' }, routes: [{ path: '/home' }, { path: '/catalog' }] },
    'server.cjs': app('200'),
  });
  const afterEdit = (files: Files) => (project.write(files), stop(project, 'claude', { stop_hook_active: false }));

  expect(await afterEdit({})).toEqual({});
  expect(await afterEdit({ 'catalog.css': 'a' })).toEqual({});
  const lazy = app('globalThis.isFilled ? 200 : 500');
  expect((await afterEdit({ 'catalog.css': 'b', 'server.cjs': lazy })).reason).toContain(
    '/home answered with status 500',
  );
});

test('a pass is not trusted where source lies behind a link', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators: { commands: 'commands.json' } }),
    'commands.json': commands({ greet: 'grep hello lib/greeting' }),
    '../shared/greeting': 'hello',
  });
  fs.symlinkSync('../shared', project.path('lib'));
  expect(await stop(project, 'claude')).toEqual({});

  project.write({ 'lib/greeting': 'broken' });
  expect((await stop(project, 'claude')).decision).toBe('block');
});

test("the hook never blocks on the machine's or the spec's fault", async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators: { commands: 'commands.json' } }),
    'commands.json': commands({ build: 'no-such-program' }),
  });

  expect(await stop(project, 'claude')).toEqual({
    systemMessage: expect.stringMatching(/unchecked[^]*no-such-program/),
  });
  project.write({ 'commands.json': '{' });
  expect(await stop(project, 'claude')).toEqual({ systemMessage: expect.stringContaining('commands.json:1') });
  expect((await project.harness(['hook', '--agent', 'nobody'])).code).toBe(1);
});

test('installing keeps what the settings hold, renews an older hook, and refuses a broken file', async () => {
  const theirs =
    '\uFEFF{\r\n\t// Mine.\r\n\t"hooks": { "AfterAgent": [{ "hooks": [{ "command": "say done" }, { "command": "npx --no-install harness hook --agent gemini specs/x.yaml" }] }] }\r\n}\r\n';
  const project = new Project({
    'specs/x.yaml': spec(),
    'node_modules/.bin/harness': '',
    '.gemini/settings.json': theirs,
    '.claude/settings.json': '{\n"hooks": []\n}',
  });
  const install = (agent: string) => project.harness(['hook', 'install', '--agent', agent, 'specs/x.yaml']);

  await install('gemini');
  expect((await install('gemini')).stdout).toContain('already');
  expect(project.read('.gemini/settings.json').match(/Mine|say done|npx|harness hook [^"]*/g)).toEqual([
    'Mine',
    'say done',
    'harness hook --agent gemini specs/x.yaml',
  ]);
  await install('cursor');
  expect(JSON.parse(project.read('.cursor/hooks.json'))).toMatchObject({ version: 1, hooks: { stop: [{}] } });
  expect(await install('claude')).toMatchObject({ code: 2, stderr: expect.stringContaining('settings.json:2') });
  expect(project.read('.claude/settings.json')).toBe('{\n"hooks": []\n}');
});

test('the hook leaves alone an agent that is not done, and counts blocks anew after a prompt', async () => {
  const project = new Project({ 'specs/x.yaml': spec({ requiredFiles: ['done'] }) });
  const running = (type: string) => ({ background_tasks: [{ type, status: 'running' }] });
  const attempt = async (agent: string, input: object) =>
    /attempt (\d)/.exec((await stop(project, agent, input)).reason)?.[1];

  expect(await stop(project, 'claude', { permission_mode: 'plan' })).toEqual({});
  expect(await stop(project, 'claude', running('subagent'))).toEqual({});
  expect(await attempt('claude', running('shell'))).toBe('1');
  expect(await attempt('claude', { stop_hook_active: false })).toBe('1');
  expect(await attempt('gemini', { stop_hook_active: false })).toBe('2');
  expect(await attempt('claude', { cursor_version: '3' })).toBe('3');
  await project.harness(['hook', 'install', '--agent', 'cursor', 'specs/x.yaml']);
  expect(await stop(project, 'claude', { cursor_version: '3' })).toEqual({});
});

test("the installed line checks the agent's own worktree, and never blocks a teammate who has no harness", async () => {
  const project = new Project({ '.gitignore': 'node_modules\nspecs\n.claude', done: '' });
  await project.git('.', 'init', '-q');
  await project.git('.', 'add', '-A');
  await project.git('.', 'commit', '-qm', 'Start');
  project.write({ 'specs/x.yaml': spec({ requiredFiles: ['done'] }) });
  await project.harness(['hook', 'install', '--agent', 'claude', 'specs/x.yaml']);
  const { command } = JSON.parse(project.read('.claude/settings.json')).hooks.Stop[0].hooks[0];
  async function answerIn(folder: string, env = {}) {
    const { code, stdout, output } = await project.start(['sh', '-c', `cd "$0" && ${command}`, folder], env).done;
    expect(code, output).toBe(0);
    return JSON.parse(stdout);
  }

  expect(command).not.toContain(REPO);
  expect(await answerIn('seed')).toEqual({});
  expect(await answerIn('.', { HOME: project.scratch })).toEqual({
    systemMessage: expect.stringContaining('unchecked'),
  });

  fs.renameSync(project.path('../home/.local/share/vitest-harness'), project.path('node_modules/.bin'));
  for (const worktree of ['.claude/worktrees/inner', '../beside']) {
    await project.git('.', 'worktree', 'add', '-q', worktree);
    fs.rmSync(project.path(worktree, 'done'));
    expect((await answerIn(`${worktree}/seed`)).reason, worktree).toContain('required-file:done');
  }
});
