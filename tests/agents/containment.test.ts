import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commands, Project, shellAgent, spec } from '../support/project.js';

test('an isolated agent has a HOME of its own for the length of the run', async () => {
  const agent = 'if [ -e ~/memory ]; then echo $HOME $TMPDIR $XDG_CONFIG_HOME > places; fi; touch ~/memory $TMPDIR/a';
  const project = new Project({
    'specs/x.yaml': spec({ requiredFiles: ['places'], generator: shellAgent(agent, { isolate: true }) }),
  });

  expect((await project.run({ XDG_CONFIG_HOME: '/mine' })).code).toBe(0);

  const [home, ...others] = project.artifact('workspace/places').trim().split(' ');
  expect(others).toEqual([`${home}/tmp`, `${home}/.config`]);
  expect([fs.existsSync(home), fs.readdirSync(project.env.HOME!)]).toEqual([false, []]);
});

test('the operator key reaches no child, and a known secret no log, prompt or report', async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      maxAttempts: 2,
      generator: shellAgent('env; printf "split sk-model-"; sleep 0.1; echo "0123456789"', {
        env: { MODEL_API_KEY: 'sk-model-0123456789' },
      }),
      chainValidation: { enabled: false, operator: { privateKeyEnv: 'MY_OPERATOR' } },
      validators: { commands: 'c.json' },
    }),
    'c.json': commands({ build: 'env; false' }),
  });

  await project.run({
    MY_OPERATOR: 'operator-one',
    HEDERA_OPERATOR_KEY: 'operator-two',
    GITHUB_TOKEN: 'token-of-the-user',
  });

  const files = [
    'logs/generator-attempt-1.log',
    'logs/attempt-1/command-1-build.log',
    'prompts/repair-attempt-2.txt',
    'reports/report.json',
  ];
  for (const text of files.map((file) => project.artifact(file))) {
    expect(text).toContain('GITHUB_TOKEN=[redacted]');
    expect(text).not.toMatch(/OPERATOR|operator-|sk-model|token-of-the-user/);
  }
  expect(project.artifact(files[0])).toContain('split [redacted]');
});

const hasBubblewrap =
  spawnSync('bwrap', ['--ro-bind', '/', '/', '--unshare-pid', '--proc', '/proc', 'true']).status === 0;

test.runIf(hasBubblewrap)(
  'a sandboxed agent writes only to its workspace, and sees no check (needs bubblewrap)',
  async () => {
    const agent = `exec > seen 2>&1; echo escaped > ../../../prd.md; echo escaped > ../../../outside; echo home > ~/a; cat ~/a;
    cd ../../..; cat s.json specs/x.yaml .env runs/*/events.jsonl /proc/*/environ | tr '\\0' '\\n'`;
    const project = new Project({
      'specs/x.yaml': spec({
        validators: { static: 's.json' },
        description: 'zebra',
        generator: shellAgent(agent, { sandbox: true }),
      }),
      's.json': { textAssertions: [{ file: 'seen', contains: ['home'], notContains: ['zebra'], hidden: true }] },
      '.env': 'zebra',
    });

    expect((await project.run({ HEDERA_OPERATOR_KEY: 'zebra-key' })).code).toBe(0);

    expect([project.read('prd.md'), project.exists('outside')]).toEqual(['Build a greeter.', false]);
  },
);

test('a sandbox that cannot be had aborts the run', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ requiredFiles: ['a'], generator: shellAgent('touch a', { sandbox: true }) }),
    'bin/bwrap': '#!/bin/sh\necho no namespaces >&2; exit 1',
  });

  const { code, stdout } = await project.run({ PATH: `${project.path('bin')}:${project.env.PATH}` });

  expect(code).toBe(3);
  expect(stdout).toMatch(/needs bubblewrap[^]*no namespaces/);
});
