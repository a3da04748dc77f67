import fs from 'node:fs';
import path from 'node:path';
import { chromium } from '@playwright/test';
import { expect, test } from 'vitest';
import { findChromium, findLaunch, macApplications } from '../../harness/browser/chromium.js';
import { Project, REPO, shellAgent, spec } from '../support/project.js';

const CHROME = 'Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

/** Fails as macOS does on a socket's path of 104 bytes or more. Linux allows 108, and Node may cut a longer one. */
const LISTEN = `
  const file = process.argv[2] + '/.org.chromium.Chromium.XXXXXX-SingletonSocket';
  if (Buffer.byteLength(file) >= 104) throw new Error('listen EINVAL ' + file);
  require('fs').appendFileSync(process.argv[3], process.argv[2] + '\\n');
  const server = require('net').createServer().listen(file, () => server.close());`;

test("with a TMPDIR as long as macOS's, a socket fits in an isolated agent's TMPDIR and a service's folder", async () => {
  const project = new Project({ 'listen.cjs': LISTEN });
  const listen = (folder: string) => `node ${project.path('listen.cjs')} ${folder} ${project.path('folders')}`;
  const service = `${listen('{dataDir}')} && node -e 'require("net").createServer().listen({port}, "127.0.0.1")'`;
  project.write({
    'specs/x.yaml': spec({
      requiredFiles: ['done'],
      maxAttempts: 1,
      services: { db: { command: service } },
      generator: shellAgent(`${listen('$TMPDIR')} && touch done`, { isolate: true }),
    }),
  });
  const TMPDIR = path
    .join(project.scratch, 'T')
    .padEnd('/private/var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T'.length, 'T');
  fs.mkdirSync(TMPDIR);

  const { code, output } = await project.run({ TMPDIR });

  expect(code, output).toBe(0);
  const folders = project.read('folders').trim().split('\n');
  expect(folders.join()).toMatch(/-service-.*-home-/);
  expect([folders.filter(fs.existsSync), fs.readdirSync(TMPDIR)]).toEqual([[], []]);
});

const FIND = `import { findChromium } from '${REPO}/dist/harness/browser/chromium.js'; console.log(await findChromium(process.env));`;

// A real Chrome in /Applications would come first.
test.skipIf(fs.existsSync('/Applications'))('Chrome is found in an Applications folder', async () => {
  const real = await findChromium(process.env);
  const project = new Project({ [`../home/${CHROME}`]: `#!/bin/sh\nPATH='${process.env.PATH}' exec '${real}' "$@"` });
  const env = { PATH: project.path('bin'), HARNESS_CHROMIUM: undefined };

  const { stdout } = await project.start([process.execPath, '--input-type=module', '-e', FIND], env).done;

  expect(macApplications(project.env)).toContain(`/${CHROME}`);
  expect(stdout).toBe(`${project.env.HOME}/${CHROME}\n`);
});

test("Playwright's headless shell is found in its cache", async () => {
  const real = await findChromium(process.env);
  const revision = /chromium(-\d+)/.exec(chromium.executablePath())![1];
  const shell = `browsers/chromium_headless_shell${revision}/any-platform/chrome-headless-shell`;
  const project = new Project({ [shell]: `#!/bin/sh\nPATH='${process.env.PATH}' exec '${real}' "$@"` });
  const env = { PATH: '', HARNESS_CHROMIUM: undefined, PLAYWRIGHT_BROWSERS_PATH: project.path('browsers') };

  const { stdout } = await project.start([process.execPath, '--input-type=module', '-e', FIND], env).done;

  expect(stdout).toBe(`${project.path(shell)}\n`);
});

test('the headless shell comes first, unless a window is needed', async () => {
  const script = `#!/bin/sh\nPATH='${process.env.PATH}' exec '${await findChromium(process.env)}' "$@"`;
  const project = new Project({ 'bin/chromium': script, 'bin/chromium-headless-shell': script });
  const env = { ...project.env, PATH: project.path('bin'), HARNESS_CHROMIUM: undefined };

  expect(await findChromium(env)).toBe(project.path('bin/chromium-headless-shell'));
  expect((await findLaunch(env, { needsWindow: true })).executablePath).toBe(project.path('bin/chromium'));
});
