/** @module-tag slow */
import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { machineLimitIn } from '../../harness/system/machine-limits.js';
import { commands, Project, REPO, shellAgent, spec } from '../support/project.js';

function projectWith(lines: object[], keys: object = {}, files = {}) {
  return new Project({
    'specs/x.yaml': spec({ generator: shellAgent('date +%N > a'), validators: { commands: 'commands.json' }, ...keys }),
    'commands.json': { commands: lines },
    ...files,
  });
}

test("too few file handles abort the run, and an app's own words of a full disk do not", async () => {
  const project = projectWith([{ name: 'build', command: `node -e "for (;;) fs.openSync('a')"` }]);

  const line = 'ulimit -n 512 && exec node "$0" run specs/x.yaml';
  const { code, output } = await project.start(['sh', '-c', line, `${REPO}/dist/harness/cli/main.js`]).done;

  expect({ code, attempts: project.report.attempts }, output).toEqual({ code: 3, attempts: 0 });
  expect(output).toContain('too few file handles');
  expect(machineLimitIn("expected 'Disk quota exceeded', got ENFILE", [project.root])).toBeUndefined();
  const hasRoom = fs.statfsSync(project.root).bavail * fs.statfsSync(project.root).bsize > 2 ** 30;
  expect(machineLimitIn('expected ENOSPC to be handled', [project.root]) === undefined).toBe(hasRoom);
});

test.each([
  [
    'fails',
    { command: 'echo Lockfile is up to date; echo no such version; exit 1' },
    /untouched seed[^]*no such version/,
  ],
  ['times out', { command: 'sleep 60', timeoutMs: 300 }, /untouched seed[^]*"timeoutMs"/],
])('an install that %s on the seed is found before the first turn', async (_, install, message) => {
  const project = projectWith([{ name: 'install', ...install }], {}, { 'seed/package.json': {} });

  expect(await project.run()).toMatchObject({ code: 3, output: expect.stringMatching(message) });
  expect(project.report.attempts).toBe(0);
});

test("an install that lacks the agent's files is no fault, and what it writes is not the agent's work", async () => {
  const install = { name: 'install', command: 'echo locked > lock; cat a' };
  const generator = shellAgent('test -e lock || touch a');

  expect((await projectWith([install], { generator }, { 'seed/package.json': {} }).run()).code).toBe(0);
});

test('a time limit does not count the time for which the harness was suspended', async () => {
  const command = 'echo $PPID > "$HOME/pid"; until [ -e "$HOME/go" ]; do sleep 0.1; done';
  const project = projectWith([{ name: 'wait', command, timeoutMs: 5000 }], {}, { 'app/a': '' });
  const done = project.validate();
  const pid = await vi.waitFor(() => Number(/\d+/.exec(project.read(project.env.HOME!, 'pid'))![0]), 60_000);

  process.kill(pid, 'SIGSTOP');
  await new Promise((resolve) => setTimeout(resolve, 6000));
  process.kill(pid, 'SIGCONT');
  await new Promise((resolve) => setTimeout(resolve, 200));
  project.write({ '../home/go': '' });

  expect((await done).code).toBe(0);
});

test('the end of the output is kept when a command exits abruptly', async () => {
  const command = `node -e "for (let i = 0; i < 5e4; i++) console.log('line', i); console.log('the cause'); process.exit(1)"`;
  const project = projectWith([{ name: 'build', command }], {}, { 'app/a': '' });

  await project.validate();

  expect(project.evidence('command:build')).toMatch(/line 49999\nthe cause\s*$/);
});

test("a command under Node's permission model is not failed by our preload", async () => {
  const flag = process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission';
  const project = projectWith([{ name: 'test', command: `node ${flag} -e 0` }], {}, { 'app/a': '' });

  expect((await project.validate()).code).toBe(0);
});

test('after a block, a change of the checks alone is checked before another turn is paid', async () => {
  const generator = shellAgent('touch a; echo "b cannot exist" > HARNESS_BLOCKED.md');
  const project = projectWith(commands({ check: 'test -e b' }).commands, { generator });
  expect((await project.run()).code).toBe(4);

  project.write({ 'commands.json': commands({ check: 'test -e a' }) });

  expect((await project.resume()).code).toBe(0);
  expect(project.report.attempts).toBe(1);
});

/** Speaks as Claude Code does. Its provider is overloaded for as long as `$HOME/down` has lines. */
const OVERLOADED = `#!/bin/sh
echo "$*" | grep -o -- '--resume .*' >> "$HOME/resumed"
echo '{"type":"system","subtype":"init","session_id":"talk"}'
echo '{"type":"assistant","message":{"id":"1","content":[{"type":"text","text":"Working."}]}}'
touch a
if [ -s "$HOME/down" ]; then
  tail -n +2 "$HOME/down" > "$HOME/rest"; mv "$HOME/rest" "$HOME/down"
  echo '{"type":"result","subtype":"success","is_error":true,"result":"API Error: 529 Overloaded"}'; exit 1
fi
touch b; echo '{"type":"result","subtype":"success","is_error":false,"result":"Done."}'`;

test('an overloaded provider is waited for, and past the limit --continue resumes the conversation', async () => {
  const generator = { provider: 'claude', command: './agent.sh', providerWaitMs: 50 };
  const files = { 'agent.sh': OVERLOADED, '../home/down': '1\n2\n3\n' };
  const project = projectWith(commands({ check: 'test -e b' }).commands, { generator }, files);

  expect(await project.run()).toMatchObject({ code: 3, output: expect.stringContaining('overloaded') });
  expect(project.report.attempts).toBe(0);

  expect((await project.resume()).code).toBe(0);
  expect(project.report.attempts).toBe(1);
  expect(project.read('../home/resumed')).toBe('--resume talk\n'.repeat(3));
});

test.each([32, 56])(
  'a limit of %i open files, at which the harness cannot load, is named as the cause',
  async (limit) => {
    const project = new Project({ 'specs/x.yaml': spec({ requiredFiles: ['work.txt'] }) });
    const line = `ulimit -n ${limit} && exec node "$0" run specs/x.yaml`;

    const { code, output } = await project.start(['/bin/sh', '-c', line, `${REPO}/dist/harness/cli/main.js`]).done;

    expect([code, output]).toEqual([3, expect.stringContaining(`too few file handles: a process may open ${limit}.`)]);
  },
);
