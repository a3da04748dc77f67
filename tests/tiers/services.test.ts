/** @module-tag slow */
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { answers } from '../../harness/system/ports.js';
import { commands, isAlive, Project, shellAgent, spec } from '../support/project.js';

/** Keeps what it is sent, and notes its process and port beside the spec. */
const STORE = `
  let kept = '';
  require('fs').appendFileSync(process.argv[3] + '/started', process.pid + ' ' + process.argv[2] + '\\n');
  require('http').createServer(({ url }, response) => url === '/die' ? process.exit(3) : response.end(kept += url)).listen(process.argv[2], '127.0.0.1');`;
const store = { services: { store: { command: 'node {root}/store.cjs {port} {root}' } } };
const env = { STORE: 'http://127.0.0.1:{services.store.port}' };
const call = (route: string) =>
  `node -e "fetch(process.env.STORE + '${route}').then((r) => r.text()).then(console.log)"`;

test('the agent, the checks and the clean room each get new services, and all of them end', async () => {
  const project = new Project({
    'store.cjs': STORE,
    'specs/x.yaml': spec({
      ...store,
      env,
      generator: shellAgent(`${call('/agent')} > seen.txt`),
      validators: { commands: 'commands.json' },
    }),
    'commands.json': commands({ check: `grep -x /agent seen.txt && ${call('/check')} | grep -x /check` }),
  });

  const { code, output } = await project.run();

  expect(code, output).toBe(0);
  expect(project.statuses).toMatchObject({ 'service:store': 'pass', 'harness:clean-room': 'pass' });
  expect(project.artifact('prompts/generator-attempt-1.txt')).toContain('STORE=http://127.0.0.1:{services.store.port}');
  const started = project.read('started').trim().split('\n');
  expect(started.length).toBeGreaterThanOrEqual(3);
  for (const [pid, port] of started.map((line) => line.split(' '))) {
    expect(isAlive(pid)).toBe(false);
    expect(await answers('localhost', Number(port))).toBe(false);
  }
});

test.each([
  ['ends', { command: 'echo no licence; exit 7' }, /exited with .*7 before it was ready[^]*no licence/],
  ['is never ready', { command: 'sleep 60', ready: 'echo not yet; false', timeoutMs: 500 }, /was not ready[^]*not yet/],
])('a service that %s aborts the run before an agent is paid', async (_, db, message) => {
  const project = new Project({
    'specs/x.yaml': spec({ services: { db }, generator: shellAgent('touch {root}/paid'), requiredFiles: ['a'] }),
  });

  const { code, output } = await project.run();

  expect(code).toBe(3);
  expect(output).toMatch(message);
  expect(project.report.attempts).toBe(0);
});

test('a service of the seed that the agent breaks is sent back to it', async () => {
  const project = new Project({
    'seed/store.cjs': STORE,
    'specs/x.yaml': spec({
      services: { store: { command: 'node store.cjs {port} {root}' } },
      generator: shellAgent('if [ -e kept ]; then mv kept store.cjs; touch a; else mv store.cjs kept; fi'),
      requiredFiles: ['a'],
    }),
  });

  const { code, output } = await project.run();

  expect(code, output).toBe(0);
  expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(/FAIL service:store[^]*Cannot find module/);
});

test('a service that dies under the checks fails', async () => {
  const project = new Project({
    'store.cjs': STORE,
    'specs/x.yaml': spec({ ...store, env, validators: { commands: 'commands.json' } }),
    'commands.json': commands({ check: `${call('/die')}; sleep 1` }),
    'app/a': '',
  });

  await project.validate();

  expect(project.failing).toEqual(['service:store']);
});

/** The folder of PostgreSQL's programs: on PATH, where Debian keeps them, or else installed from conda-forge. */
function findPostgres(prefix: string) {
  const debian = fs.existsSync('/usr/lib/postgresql') ? fs.readdirSync('/usr/lib/postgresql') : [];
  const folders = [...process.env.PATH!.split(':'), ...debian.map((version) => `/usr/lib/postgresql/${version}/bin`)];
  const found = folders.find((folder) => ['initdb', 'psql'].every((name) => fs.existsSync(path.join(folder, name))));
  if (found) return found;
  try {
    execFileSync('micromamba', [
      'create',
      '-y',
      '-q',
      '-p',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      'postgresql',
    ]);
    return path.join(prefix, 'bin');
  } catch {
    return undefined;
  }
}

// PostgreSQL refuses to run as root.
const POSTGRES = `#!/bin/sh
set -e
as=''
if [ "$(id -u)" = 0 ]; then chown nobody "$2"; as='setpriv --reuid=nobody --regid=nogroup --clear-groups'; fi
cd "$2"
$as initdb --no-sync --auth=trust --username=app --pgdata=data
exec $as postgres -D data -p "$1" -k '' -c listen_addresses=127.0.0.1 -c fsync=off
`;

const SQL_API = `
  const sql = (query) => require('child_process').execFileSync('psql', [process.env.DATABASE_URL, '-qAtc', query]);
  require('http').createServer(({ method }, response) =>
    response.end(sql(method === 'POST' ? process.env.WRITE : 'select count(*) from visits')),
  ).listen(process.env.PORT, '127.0.0.1');`;

test('a spec runs against a real PostgreSQL', async ({ skip }) => {
  const project = new Project({
    'postgres.sh': POSTGRES,
    'specs/x.yaml': spec({
      services: { db: { command: '{root}/postgres.sh {port} {dataDir}', ready: 'pg_isready -h 127.0.0.1 -p {port}' } },
      env: { DATABASE_URL: 'postgres://app@127.0.0.1:{services.db.port}/postgres' },
      reset: 'psql "$DATABASE_URL" -c "truncate visits"',
      validators: { commands: 'commands.json', playwright: 'smoke.yaml' },
    }),
    'commands.json': commands({ migrate: 'psql "$DATABASE_URL" -c "create table visits as select 1 as n"' }),
    'smoke.yaml': {
      server: { command: 'node server.cjs' },
      requests: [
        { name: 'write', method: 'POST', path: '/' },
        { name: 'read', path: '/', expect: { json: 1 } },
      ],
    },
    'app/server.cjs': SQL_API,
  });
  const bin = findPostgres(path.join(project.scratch, 'postgres'));
  skip(!bin, 'There is no PostgreSQL here, and no micromamba to install one with.');
  fs.chmodSync(project.scratch, 0o755);
  const validate = (WRITE: string) => project.validate({ PATH: `${bin}:${project.env.PATH}`, WRITE });

  const { code, output } = await validate('insert into visits values (1)');
  expect(code, output).toBe(0);

  await validate('begin; insert into visits values (1); rollback');
  expect(project.failing).toEqual(['request:read']);
});
