import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ProcessTree } from '../../harness/system/process-tree.js';
import { startStop, stop } from '../support/hook.js';
import { isAlive, Project, spec } from '../support/project.js';
import { FILLER } from '../support/web-app.js';

const NAMES = ['home', 'orders', 'history'];
/** It reads its pages once, as a server does that is slow to reload them. */
const SERVER = `
  const fs = require('fs');
  const pages = Object.fromEntries(fs.readdirSync('pages').map((name) => ['/' + name, fs.readFileSync('pages/' + name, 'utf8')]));
  fs.writeFileSync(process.env.HOME + '/started', JSON.stringify({ loop: process.env.HARNESS_PROCESS_TAGS.split(',')[0], pid: process.pid }));
  fs.writeFileSync(process.env.HOME + '/visits', '');
  require('http').createServer((request, response) => {
    if (pages[request.url]) fs.appendFileSync(process.env.HOME + '/visits', request.url);
    if (pages[request.url] !== 'hangs') response.setHeader('content-type', 'text/html').end(pages[request.url]);
  }).listen(process.env.PORT, '127.0.0.1');`;
const BROKEN = `${FILLER}<script>throw new Error('broken')</script>`;

class WarmProject extends Project {
  constructor() {
    super({
      'specs/x.yaml': spec({ validators: { playwright: 'smoke.yaml' } }),
      'smoke.yaml': {
        server: { command: 'node server.cjs', reloads: ['pages'] },
        independent: true,
        routes: NAMES.map((name) => ({ name, path: `/${name}` })),
      },
      'server.cjs': SERVER,
      ...Object.fromEntries(NAMES.map((name) => [`pages/${name}`, FILLER])),
    });
    delete this.env.HARNESS_KEEP_WARM_S;
    onTestFinished(() => this.harness(['clean']).then(() => {}));
  }

  /** The tag of the process that last started the server, and the server's id. */
  get started(): { loop: string; pid: number } {
    return JSON.parse(this.read('../home/started'));
  }

  get resident(): { tag: string; process: { pid: number } } | undefined {
    const folder = this.path('../home/.cache/vitest-harness/residents');
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    return names.map((name) => JSON.parse(this.read(folder, name))).find((record) => record.socket);
  }

  /** Whether the hook blocks once the page has this text, and whether the last resident gave that answer. */
  async answerTo(history: string, env = {}) {
    const before = this.resident?.tag;
    this.write({ 'pages/history': history });
    const { decision = 'release', systemMessage } = await stop(this, 'claude', { stop_hook_active: false }, env);
    return systemMessage ?? `${decision}, ${this.started.loop === before ? 'warm' : 'cold'}`;
  }
}

const ended = (tag: string) => vi.waitFor(() => expect(new ProcessTree(tag).pids()).toEqual([]), 30_000);

test('the hook stays warm, visits first what was changed, and never takes a pass from an old server', async () => {
  const project = new WarmProject();

  expect(await project.answerTo(FILLER)).toBe('release, cold');
  expect(isAlive(project.started.pid)).toBe(false);
  expect(await project.answerTo(BROKEN)).toBe('block, warm');
  expect(project.read('../home/visits')).toMatch(/^(\/history)+$/);
  expect(await project.answerTo(FILLER)).toBe('release, warm');
  expect(project.read('../home/visits')).toBe('/history/home/orders');

  const { tag } = project.resident!;
  expect((await project.harness(['clean'])).stdout).toContain('Ended the background process of 1 workspace');
  expect(new ProcessTree(tag).pids()).toEqual([]);
  expect(fs.readdirSync(project.env.TMPDIR!)).toEqual([]);
});

test('a resident that is stale, dead or frozen gives the verdict of none', { tags: 'slow' }, async () => {
  const project = new WarmProject();
  await project.answerTo(FILLER);

  const first = project.resident!;
  expect(await project.answerTo(BROKEN, { MODE_OF_APP: 'other' })).toBe('block, cold');
  await ended(first.tag);
  project.env.MODE_OF_APP = 'other';
  project.write({ 'smoke.yaml': `${project.read('smoke.yaml')}\n# edited` });
  expect(await project.answerTo(FILLER)).toBe('release, cold');

  const killed = project.resident!;
  process.kill(killed.process.pid, 'SIGKILL');
  expect(await project.answerTo(BROKEN)).toBe('block, cold');
  await ended(killed.tag);

  const frozen = project.resident!;
  process.kill(frozen.process.pid, 'SIGSTOP');
  const answer = await project.answerTo(FILLER).finally(() => process.kill(frozen.process.pid, 'SIGCONT'));
  expect(answer).toBe('release, cold');
  await ended(frozen.tag);
});

test(
  "a resident's death under the checks costs no verdict, and a killed hook ends them",
  { tags: 'slow' },
  async () => {
    const project = new WarmProject();
    await project.answerTo(FILLER);
    const hangs = async () => {
      project.write({ 'pages/history': 'hangs', '../home/visits': '' });
      const hook = startStop(project, 'claude', { stop_hook_active: false });
      await vi.waitFor(() => expect(project.read('../home/visits')).toContain('/history'), 60_000);
      return hook;
    };

    const dying = project.resident!;
    const { done } = await hangs();
    project.write({ 'pages/history': BROKEN });
    process.kill(dying.process.pid, 'SIGKILL');
    expect((await done).stdout).toMatch(/"block".*history:console/);
    await ended(dying.tag);

    const { tag } = project.resident!;
    (await hangs()).child.kill('SIGKILL');
    await ended(tag);
  },
);

test('only a repeated validate leaves a resident, which ends when idle, and none in CI', { tags: 'slow' }, async () => {
  const project = new WarmProject();
  const validate = async (env = {}) => {
    const { code, output } = await project.harness(['validate', 'specs/x.yaml', '--workspace', '.'], env);
    expect(code, output).toBe(0);
    return project.resident?.tag;
  };

  expect(await validate()).toBeUndefined();
  expect(await validate({ CI: 'true' })).toBeUndefined();
  const tag = await validate();
  expect(tag).toBe(project.started.loop);
  await validate();
  expect(project.started.loop).toBe(tag);
  expect(fs.readdirSync(project.path('../home/.cache/vitest-harness/copies'))).toHaveLength(1);

  expect(await project.answerTo(FILLER, { HARNESS_KEEP_WARM_S: '1' })).toBe('release, cold');
  await ended(project.started.loop);
  expect(project.resident).toBeUndefined();
});
