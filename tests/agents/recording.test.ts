import fs from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Project, shellAgent, spec } from '../support/project.js';

test('a recorded run replays to the same commits, with no agent', { tags: 'slow' }, async () => {
  const agent = `if [ -e run.sh ]; then rm seed.txt; mkdir seed.txt; printf '\\377\\000' > seed.txt/b; ln -s run.sh link;
    else echo go > run.sh; chmod +x run.sh; fi`;
  const project = new Project({ 'specs/x.yaml': spec({ requiredFiles: ['link'], generator: shellAgent(agent) }) });
  const trees = () => project.git(`${project.runDirectory}/history.git`, 'log', '--format=%T');

  expect((await project.harness(['run', 'specs/x.yaml', '--record', 'tape'])).code).toBe(0);
  const recorded = await trees();
  expect((await project.run({ HARNESS_AGENT: 'replay:tape' })).code).toBe(0);

  expect(await trees()).toBe(recorded);
  expect(project.report.history.map(({ provider }) => provider)).toEqual(['replay', 'replay']);
  expect(parse(project.read('tape/2/turn.yaml'))).toMatchObject({
    answers: ['required-file:link'],
    delete: ['seed.txt'],
  });
  expect(await project.harness(['run', 'specs/x.yaml', '--record', 'tape'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('overwrites nothing'),
  });
});

test("a file with one of the user's keys is in no commit or recording, and a key that the scan finds is wiped from the log", async () => {
  const generator = shellAgent(
    'echo "key: $MY_API_KEY" > a; echo safe > b; echo "sk-$(echo 0123456789abcdef)" | tee c',
  );
  const secretScan = { patterns: [{ name: 'key', pattern: 'sk-\\w{16}' }] };
  const project = new Project({ 'specs/x.yaml': spec({ secretScan, generator, maxAttempts: 1 }) });

  await project.harness(['run', 'specs/x.yaml', '--record', 'tape'], { MY_API_KEY: 'a-key-of-the-user' });

  expect(fs.readdirSync(project.path('tape/1/files'))).toEqual(['b']);
  expect(await project.git(`${project.runDirectory}/history.git`, 'ls-tree', '--name-only', 'main')).toBe(
    'b\nseed.txt',
  );
  expect(project.report.passed).toBe(false);
  expect(project.artifact('events.jsonl') + project.artifact('logs/generator-attempt-1.log')).not.toContain(
    '0123456789abcdef',
  );
});
