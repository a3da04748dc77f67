import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { secretValues, withoutSecrets } from '../../harness/system/environment.js';
import { Redactor } from '../../harness/system/redactor.js';
import { Project, shellAgent, type Files } from '../support/project.js';
import { recipeProject } from '../support/recipe.js';

// Every key in this file is made up.
const VALUE = 'Zx81kQp3vN7wLm2Rt55';
const HEX_KEY = 'ab'.repeat(32);
const TEST_KEY = 'cd'.repeat(32);

function redactorOf(secrets: string[]) {
  const redactor = new Redactor();
  redactor.add(secrets);
  return redactor;
}

const mask = (env: Record<string, string>, text: string) => redactorOf(secretValues(env)).redact(text);

async function repository(files: Files = {}) {
  const project = new Project({ '.gitignore': 'node_modules\n', ...files });
  project.runs = '.harness/runs';
  await project.git('.', 'init', '-q', '-b', 'main');
  await project.git('.', 'add', '.');
  await project.git('.', 'commit', '-qm', 'Start');
  return project;
}

function task(project: Project, agent: string, { verify = 'test -f done.txt', attempts = 1, env = {} } = {}) {
  const flags = ['--run-cmd', agent, '--verify-cmd', verify, '--max-attempts', String(attempts)];
  return project.harness(['run', '--task', 'Finish the work.', ...flags], env);
}

/** The files of the runs that have the text, but for the agent's own workspace. */
function artifactsWith(project: Project, text: string) {
  return fs
    .readdirSync(project.path(project.runs), { recursive: true, encoding: 'utf8' })
    .filter((file) => !file.split(path.sep).includes('workspace'))
    .filter((file) => fs.statSync(project.path(project.runs, file)).isFile())
    .filter((file) => project.read(project.runs, file).includes(text));
}

/** Every commit of the project and of the run, as patches. */
async function patches(project: Project) {
  const log = (folder: string) => project.git(folder, 'log', '--all', '--patch', '--text');
  return (await log('.')) + (await log(`${project.runDirectory}/history.git`));
}

async function delivered(project: Project) {
  const branch = await project.git('.', 'for-each-ref', '--format=%(refname)', 'refs/heads/harness/');
  return (await project.git('.', 'diff', '--name-status', '--no-renames', 'main', branch)).split('\n');
}

test('a secret is known by any usual name, or by its place in a value', () => {
  const names = `PGPASSWORD NGROK_AUTHTOKEN MYSQL_PWD SSHPASS REDISCLI_AUTH GITHUB_PAT OPENAI_API_KEY_2 DB_PASSWORD_PROD
    GITHUB_TOKEN_BOT SECRET_KEY_BASE PRIVATE_KEY_BASE64 API_KEYS clientSecret npm_config__authToken`.split(/\s+/);
  expect(names.filter((name) => mask({ [name]: VALUE }, VALUE) === VALUE)).toEqual([]);

  const values = [
    `postgres://me:${VALUE}@db/x`,
    `redis://:${VALUE}@cache:6379`,
    `s3://me:${VALUE}@bucket`,
    `https://${VALUE}@git.example/x.git`,
    `jdbc:postgresql://db/x?user=me&password=${VALUE}&ssl=true`,
    `Server=db;Pwd=x;Password=${VALUE};`,
    `Authorization: Bearer ${VALUE}`,
  ];
  expect(values.filter((value) => mask({ SETTING: value }, VALUE) === VALUE)).toEqual([]);
  expect(mask({ DB: 'mysql://me:p%40ss%2Fword1@db' }, 'p@ss/word1')).toBe('[redacted]');
  expect(mask({ DB: 'mysql://me:p@ss-word1@db' }, 'p@ss-word1')).toBe('[redacted]');
  expect(mask({ AWS_SECRET_ACCESS_KEY: `/${VALUE}/aB3` }, `/${VALUE}/aB3`)).toBe('[redacted]');
  expect(mask({ BOT: `ghp_${VALUE}${VALUE}` }, `ghp_${VALUE}${VALUE}`)).toBe('[redacted]');
});

test("a deployer's key, and a key in the path of a node's address, are masked", () => {
  const key = 'Zx81kQp0aLm3Vb7Tn2Yc9Rd4';

  expect(mask({ DEPLOYER_PK: key }, key)).toBe('[redacted]');
  expect(mask({ RPC_URL: `https://rpc.example.invalid/v2/${key}` }, `/v2/${key}`)).toBe('/v2/[redacted]');
  expect(mask({ BUILD_URL: `https://ci.example.invalid/${key}` }, key)).toBe(key);
});

test('ordinary values are neither masked nor withheld', () => {
  const ordinary = {
    PWD: '/home/me/Project1',
    OLDPWD: '/home/me/Project2',
    TOKENIZERS_PARALLELISM: 'false',
    GIT_AUTHOR_NAME: 'Ada Lovelace',
    AUTHOR: 'Ada-Lovelace-1815-x',
    SSH_AUTH_SOCK: '/tmp/ssh-Xy12/agent.1',
    SKIP_AUTH: 'DISABLED',
    MAX_TOKENS: '100000000',
    TOKEN_ID: '0.0.1234567',
    TOKEN_ADDRESS: `0x${'1a'.repeat(20)}`,
    PROXY_BYPASS: 'intranet.example',
    GIT_CONFIG_KEY_0: 'safe.directory',
    REGISTRY: 'http://localhost:4873/packages/@scope/name',
  };
  const locations = { SSH_KEY: '~/.ssh/id_ed25519', TLS_KEY: '/etc/ssl/Site.pem', DB_PASSWORD: '/run/secrets/db' };

  expect(secretValues({ ...ordinary, ...locations })).toEqual([]);
  const login = { npm_config__authToken: VALUE };
  expect(withoutSecrets({ ...ordinary, ...login, PGPASSWORD: VALUE })).toEqual({ ...ordinary, ...login });
  const header = '-----BEGIN PRIVATE KEY-----';
  expect(mask({ TLS_KEY: `${header}\n${VALUE}` }, `${header} ${VALUE}`)).toBe(`${header} [redacted]`);
});

const base64 = (text: string) => Buffer.from(text).toString('base64');
const ENCODINGS: Record<string, (text: string) => string> = {
  url: encodeURIComponent,
  'url, with its slashes': encodeURI,
  'url, in small letters': (text) => encodeURIComponent(text).replace(/%../g, (code) => code.toLowerCase()),
  'url, twice': (text) => encodeURIComponent(encodeURIComponent(text)),
  form: (text) => new URLSearchParams({ key: text }).toString(),
  json: (text) => JSON.stringify(text),
  'json, twice': (text) => JSON.stringify(JSON.stringify(text)),
  'json, in ASCII': (text) =>
    JSON.stringify(text)
      .replace(/[^ -~]|[+&<>]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .replaceAll('/', '\\/'),
  base64,
  base64url: (text) => Buffer.from(text).toString('base64url'),
  'base64, wrapped': (text) => base64(text).replace(/.{16}/g, '$&\n'),
  'base64 in a url': (text) => encodeURIComponent(base64(text)),
  'url in base64': (text) => base64(encodeURIComponent(text)),
};

test.each(Object.keys(ENCODINGS))('a secret is found and masked at any offset: %s', (name) => {
  const unit = fc.constantFrom(...'aZ09+/= &?%"\'\\~*(.$>é😀\t');
  const around = fc.string({ unit: fc.constantFrom(...'user:'), maxLength: 5 });
  const property = fc.property(fc.string({ unit, minLength: 8, maxLength: 40 }), around, around, (body, from, to) => {
    const redactor = redactorOf([`K${body}7`]);
    const text = ENCODINGS[name](`${from}K${body}7${to}`);

    expect(redactor.findsIn(text)).toBe(true);
    // Only the text around it may be left, with the encoding's own few characters.
    const left = redactor.redact(text).replace('[redacted]', '');
    expect(left.length).toBeLessThanOrEqual(ENCODINGS[name](from + to).length + 12);
    expect(redactor.findsIn(ENCODINGS[name](`${from}Q${body}#${to}`))).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test('a very long secret is masked whole', () => {
  const secret = Array.from({ length: 3000 }, (_, index) => `part${index * 7919}+`).join('');
  expect(redactorOf([secret]).redact(encodeURIComponent(secret))).toMatch(/^(\[redacted])+$/);
});

test('PGPASSWORD and NGROK_AUTHTOKEN reach no log or commit', async () => {
  const agent = 'echo "$PGPASSWORD $NGROK_AUTHTOKEN"; echo "$PGPASSWORD" > conf.txt; echo ok > done.txt';
  const project = await recipeProject({ generator: shellAgent(agent), requiredFiles: ['done.txt'] });

  const { code, output } = await project.harness(['run'], { PGPASSWORD: `${VALUE}a`, NGROK_AUTHTOKEN: `${VALUE}b` });

  expect([code, project.failing], output).toEqual([1, ['harness:clean-room']]);
  expect(project.artifact('logs/generator-attempt-1.log')).toContain('[redacted] [redacted]');
  expect(artifactsWith(project, VALUE)).toEqual([]);
  expect(await patches(project)).not.toContain(VALUE);
});

test("a library's debug output brings no key into the run's log", async () => {
  const project = await repository();

  expect((await task(project, 'touch done.txt', { env: { DEBUG: '*', MY_API_KEY: VALUE } })).code).toBe(0);
  expect(artifactsWith(project, VALUE)).toEqual([]);
});

test('an encoded key that a check prints reaches no prompt, log or report', async () => {
  const key = 'madeUp/Value+987654321=';
  const project = await repository({
    'call.js': `const key = process.env.MY_API_KEY;
      console.error('GET /v1?' + new URLSearchParams({ key }) + ' 401, Basic ' + btoa('user:' + key));
      process.exit(1);`,
  });

  const { output } = await task(project, 'echo x >> f', {
    verify: 'node call.js',
    attempts: 2,
    env: { MY_API_KEY: key },
  });

  expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(/key=\[redacted] 401, Basic \w+\[redacted]/);
  expect(output).not.toContain('987654321');
  expect(artifactsWith(project, '987654321')).toEqual([]);
  expect(artifactsWith(project, base64(`user:${key}`).slice(12, 28))).toEqual([]);
});

test('a file that gains a key, encoded or among binary data, is not committed; one that had it is', async () => {
  const project = await repository({ 'compose.yaml': 'password: local-dev-1\n' });
  const agent = `printf "me:$MY_API_KEY" | base64 > header.txt; echo 'port: 1' >> compose.yaml; touch done.txt
    { head -c 999 /dev/zero | tr '\\0' '\\377'; echo "$MY_API_KEY"; } > data.bin`;

  const { code, output } = await task(project, agent, { env: { MY_API_KEY: VALUE, PGPASSWORD: 'local-dev-1' } });

  expect(code, output).toBe(1);
  expect(output).toMatch(/data\.bin holds the value of a secret[^]*header\.txt holds the value of a secret/);
  const committed = await project.git(`${project.runDirectory}/history.git`, 'diff', '--name-status', 'seed', 'main');
  expect(committed.split('\n')).toEqual(['M\tcompose.yaml', 'A\tdone.txt']);
});

test('a task delivers no new .env file or key, and the agent is told where they are', async () => {
  const oldKeys = `PRIVATE_KEY=${TEST_KEY}\n`.repeat(60);
  const project = await repository({ 'api/.env': 'PORT=1\n', 'keys.sh': oldKeys });
  project.write({
    '../agent.sh': `touch done.txt; echo OPERATOR_KEY=${HEX_KEY} > .env; echo PRIVATE_KEY=${HEX_KEY} >> keys.sh
      echo 'API_TOKEN="${VALUE}"' | tee -a api/.env .env.production`,
  });

  const { code, output } = await task(project, `sh ${project.path('../agent.sh')}`);

  expect(code, output).toBe(1);
  expect(project.evidence('secret-file:.env').split('\n').slice(1)).toEqual(['.env', '.env.production', 'api/.env']);
  expect(project.evidence('secret-pattern:private-key-assignment')).toMatch(/:\n\.env:1\nkeys\.sh:61$/);
  expect(await patches(project)).not.toMatch(new RegExp(`${HEX_KEY}|${VALUE}`));
  expect([...artifactsWith(project, HEX_KEY), ...artifactsWith(project, VALUE)]).toEqual([]);
});

test('a task passes over the .env files and test keys that the project has, and over an ignored file', async () => {
  const project = await repository({
    '.gitignore': 'node_modules\n.env.local\n',
    '.env': `API_TOKEN=${VALUE}\n`,
    '.env.example': `OPERATOR_KEY=${'0'.repeat(64)}\n`,
    'web/.env': 'PORT=1\n',
    'keys.sh': `PRIVATE_KEY=0x${TEST_KEY}\n`,
    'old.sh': `PRIVATE_KEY=${'ef'.repeat(32)}\n`,
  });
  const agent = `touch done.txt; echo DEBUG=1 >> .env; echo NEW_API_KEY=your-key-here >> .env.example
    mv old.sh new.sh; echo API_TOKEN=only-on-this-disk > .env.local`;

  const { code, output } = await task(project, agent);

  expect(code, output).toBe(0);
  expect(await delivered(project)).toEqual(['M\t.env', 'M\t.env.example', 'A\tdone.txt', 'A\tnew.sh', 'D\told.sh']);
});
