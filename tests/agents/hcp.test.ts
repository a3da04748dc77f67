import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { AgentBench, SCRIPTED_AGENT } from '../fixtures/acp-turn.js';

const KEY = 'sk-from-the-env-file';
const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

/** The scripted agent stands in for the adapter, under its name; `command` picks another. */
function setUp(toml: string, files = {}, { command = 'bin/pi-acp', ...settings } = {}) {
  const program = `#!/bin/sh\nexec '${process.execPath}' '${SCRIPTED_AGENT}'`;
  const programs = { 'bin/pi-acp': program, 'bin/other': program, 'bin/pi': '#!/bin/sh\necho "$@"' };
  const bench = new AgentBench({ 'agent.toml': toml, ...programs, ...files });
  const env = bench.scripted({ 'session/prompt': [{ say: `Done with ${KEY}.` }] });
  const agent = bench.agent(
    { provider: 'hcp', config: bench.path('agent.toml'), command, env },
    { withheld: ['HEDERA_OPERATOR_KEY'], ...settings },
  );
  const mistakes = () =>
    agent.probe(bench.env).then(
      () => [],
      ({ code, message }) => (code === 'bad-spec' ? message.match(/(?<=agent\.toml:).*/g) : message),
    );
  return { bench, agent, mistakes };
}

const FULL = `version = 1
[run]
cwd = "conf"
agent_dir = ".pi/agent"
offline = true
[env]
files = [".env"]
optional = ["ABSENT"]
passthrough = ["REGION"]
set = { LEVEL = 3 }
[model]
provider = "local"
id_env = "MODEL"
base_url = "http://127.0.0.1:1/v1"
api_key_env = "LOGIN"
context_window = 32000
compat = { supports_store = false }
[tools]
allow = ["read", "bash"]
[resources]
embedded_dir = "embedded"
system_prompt_path = "embedded/system.md"
[[resources.embedded]]
kind = "prompt"
path = "system.md"
encoding = "base64"
content = "${btoa('Be brief.')}"
sha256 = "${sha256('Be brief.')}"
[mcp.servers.notes]
command = "node"
args = ["server.js", "."]
env = { TOKEN = "\${LOGIN}" }
[[workspace.entries]]
name = "data"
source = "local:data"
target = "input"
[[workspace.entries]]
name = "answers"
source = "local:answers.txt"
visibility = "verifier"
[[workspace.entries]]
name = "extra"
source = "local:absent"
required = false
`;
const FULL_FILES = {
  'conf/.env': `\uFEFFLOGIN="${KEY}"\r\nMODEL=from-file\r\nLEVEL=1\r\nHEDERA_OPERATOR_KEY=operator-key\r\nPAYER=0xabc\r\n`,
  'conf/server.js': '',
  'conf/data/rows.csv': 'a,b',
  'conf/answers.txt': '42',
};
const PROCESS_ENV = { REGION: 'eu', MODEL: 'from-process', LEVEL: '2', OPENAI_API_KEY: 'unrelated' };

test('a turn gets the runtime that the file describes, and no file holds a secret', async () => {
  const { bench, agent } = setUp(`\uFEFF${FULL.replaceAll('\n', '\r\n')}`, FULL_FILES, {
    withheld: ['HEDERA_OPERATOR_KEY', 'PAYER'],
  });
  const generated = (file: string) => bench.read('state/hcp-agent', file);

  await agent.work(bench.turn({ env: PROCESS_ENV }));

  const [{ env }] = bench.received('start');
  expect(env).toMatchObject({ LOGIN: KEY, MODEL: 'from-process', LEVEL: '3', REGION: 'eu', PI_OFFLINE: '1' });
  expect(env.HCP_MCP_VALUE_1).toBe(KEY);
  expect(['HEDERA_OPERATOR_KEY', 'PAYER', 'OPENAI_API_KEY', 'ABSENT'].filter((name) => name in env)).toEqual([]);
  expect(JSON.parse(generated('models.json')).providers.local).toEqual({
    baseUrl: 'http://127.0.0.1:1/v1',
    api: 'openai-completions',
    apiKey: '$LOGIN',
    models: [{ id: 'from-process', reasoning: false, contextWindow: 32000, compat: { supportsStore: false } }],
  });
  expect(JSON.parse(generated('mcp.json')).mcpServers.notes).toMatchObject({
    args: [bench.path('conf/server.js'), '.'],
    env: { TOKEN: '${HCP_MCP_VALUE_1}' },
  });
  expect(generated('SYSTEM.md')).toBe('Be brief.');
  expect((await bench.start([env.PI_ACP_PI_COMMAND, '--mode', 'rpc']).done).stdout).toBe(
    '--provider local --model from-process --tools read,bash --no-mcp --no-approve --mode rpc\n',
  );
  expect(fs.readdirSync(bench.path('workspace'), { recursive: true })).toEqual(['input', 'input/rows.csv']);
  expect(bench.read('logs/agent.log')).toBe('Done with [redacted].\n');

  bench.write({ 'workspace/input/rows.csv': 'edited' });
  await agent.work(bench.turn({ env: PROCESS_ENV, attempt: 2 }));
  expect(bench.read('workspace/input/rows.csv')).toBe('edited');
});

test('a plan names files and variables, and writes nothing', async () => {
  const { bench, agent } = setUp(FULL, FULL_FILES);

  const plan = await agent.plan(bench.turn({ env: PROCESS_ENV }));

  expect(plan.variables).toContain('LOGIN');
  expect(plan.files).toContain(bench.path('state/hcp-agent/models.json'));
  expect(plan.files).toContain(bench.path('workspace/input/rows.csv'));
  expect(JSON.stringify(plan)).not.toContain(KEY);
  expect([bench.exists('state'), bench.exists('workspace/input'), bench.exists('record.jsonl')]).not.toContain(true);
});

test('every mistake is reported at once, each with its line', async () => {
  const lines = [
    'version = 2',
    'env.required = [7, "ABSENT"]',
    'tools.alow = ["read"]',
    '[[resources.embedded]]',
    'path = "a"',
    '[[resources.embedded]]',
    'content = "b"',
    'path = "../b"',
  ];

  expect(await setUp(lines.join('\n')).mistakes()).toEqual([
    '1: "version" is 2.',
    '2: "env.required[0]" has the wrong type.',
    '2: "env.required[1]" names ABSENT, which is not set.',
    '3: "tools.alow" is not a key that the harness supports.',
    '4: "resources.embedded[0].content" is missing.',
    '8: "resources.embedded[1].path" is not a file inside "embedded_dir".',
  ]);
});

describe('refused:', () => {
  const embedded = (keys: string) => `resources.embedded = [{ content = "x", ${keys} }]`;
  const entry = (keys: string) => `{ name = "a", ${keys} }`;
  const entries = (...list: string[]) => `workspace.entries = [${list.join(', ')}]`;
  const verifier = '{ name = "v", source = "local:seed/seed.txt", visibility = "verifier" }';

  test.each([
    ['run.cwd = unquoted', 'Invalid TOML'],
    ['__proto__.x = 1', 'reserved name'],
    ['hooks.Stop.command = "x"', '"hooks.Stop.command" has the wrong type'],
    ['run.cwd = "nowhere"', 'not a folder'],
    ['sandbox.placement = "remote"', '"sandbox" is not a key'],
    ['env.files = ["absent.env"]', 'does not exist'],
    ['env.passthrough = ["HEDERA_OPERATOR_KEY"]', "operator's key"],
    ['model = { id = "m", base_url = "http://127.0.0.1:1" }', '"model.provider" is missing'],
    ['model = { provider = "p", id = "m", api_key_env = "ABSENT" }', 'ABSENT, which is not set'],
    ['model = { provider = "p", id = "m", api = "openai" }', 'unknown to Pi'],
    ['model = { provider = "p", id = "m", base_url = "http://a:b@127.0.0.1" }', 'without a password'],
    ['tools.allow = ["browser"]', 'Pi does not have'],
    ['tools = { allow = ["read"], builtin = false }', 'forbids'],
    ['skills.paths = ["seed"]', 'holds no SKILL.md'],
    [embedded('path = "/etc/x"'), 'not a file inside'],
    [embedded('path = "x", encoding = "hex"'), 'is "hex"'],
    [embedded('path = "x", encoding = "base64"'), 'not base64'],
    [embedded(`path = "x", sha256 = "${sha256('y')}"`), 'does not match'],
    ['mcp.imports = ["cursor"]', '"mcp.imports" is not supported'],
    ['mcp.settings.idleTimeout = 1', '"mcp.settings.idleTimeout" is not supported'],
    ['mcp.servers.a.args = ["x"]', 'how to reach "a"'],
    ['mcp.servers.a = { command = "x", env.A = "${ABSENT}" }', 'uses ABSENT'],
    ['mcp.config_path = "package.json"', '"mcpServers" is missing'],
    [`mcp.servers.a = { command = "x", args = ["${KEY}"] }\nenv.set.API_KEY = "${KEY}"`, "a secret's value"],
    ['hooks.Notification.a.command = "x"', '"hooks.Notification" is an event that cannot be hooked'],
    ['hooks.pre_tool_use.a = { command = "x", matcher = "(" }', 'not a regular expression'],
    ['session.mode = "open"', 'with no "path"'],
    ['session.snapshot_json = "{}"', 'not a Pi session'],
    [entries(entry('source = "s3://bucket/a"')), '"s3:" source'],
    [entries(entry('source = "local:prd.md", mode = "mount"')), 'is "mount"'],
    [entries(entry('source = "local:prd.md", target = "../a"')), 'outside "workspace.root"'],
    [entries(entry(`source = "local:prd.md", sha256 = "${sha256('y')}"`)), 'does not match'],
    [entries(entry('source = "local:prd.md"'), entry('source = "local:seed"')), 'repeats "a"'],
    [entries(entry('source = "local:seed"'), verifier), "a verifier's entry"],
  ])('%s', async (toml, message) => {
    expect(await setUp(`version = 1\n${toml}`).mistakes()).toContainEqual(
      expect.toSatisfy((line) => line.startsWith('2: ') && line.includes(message)),
    );
  });
});

test('an entry is not copied through a link that leaves the workspace', async () => {
  const toml = 'version = 1\nworkspace.entries = [{ name = "a", source = "local:prd.md", target = "out/a" }]';
  const { bench, agent } = setUp(toml);
  const turn = bench.turn();
  fs.symlinkSync(bench.path('seed'), bench.path('workspace/out'));

  await expect(agent.work(turn)).rejects.toThrow('is a link that leads out');
  expect(bench.exists('seed/a')).toBe(false);
});

test('an entry never replaces a folder', async () => {
  const toml = 'version = 1\nworkspace.entries = [{ name = "docs", source = "local:prd.md" }]';
  const { bench, agent } = setUp(toml, { 'workspace/docs/mine.md': 'mine' });

  await expect(agent.work(bench.turn())).rejects.toThrow('is a folder');
  expect(bench.read('workspace/docs/mine.md')).toBe('mine');
});

test('a missing adapter comes with the line that installs it', async () => {
  expect(await setUp('version = 1', {}, { command: '/nowhere/pi-acp' }).mistakes()).toContain('npm install -g');
});

describe('an agent other than Pi', () => {
  const other = { command: 'bin/other' };

  test('gets the MCP servers through ACP, and env files can override the process', async () => {
    const toml = 'version = 1\nenv = { files = [".env"], override = true }\nmcp.config_path = "mcp.json"';
    const mcpServers = { notes: { command: 'notes', env: { LEVEL: '${LEVEL}' } } };
    const { bench, agent } = setUp(toml, { '.env': 'LEVEL=1', 'mcp.json': { mcpServers } }, other);

    await agent.work(bench.turn({ env: PROCESS_ENV }));

    expect(bench.received('session/new')[0].mcpServers).toEqual([
      { name: 'notes', command: 'notes', args: [], env: [{ name: 'LEVEL', value: '1' }] },
    ]);
  });

  test('is refused, by name, all that ACP cannot carry', async () => {
    const toml = 'version = 1\ntools.enabled = false\nmodel.max_tokens = 5\nhooks.Stop.a.command = "x"';

    expect(await setUp(toml, {}, other).mistakes()).toEqual(
      ['2: "tools.enabled"', '3: "model.max_tokens"', '4: "hooks.Stop"'].map(
        (start) => `${start} is not supported by this agent: ACP cannot pass it on.`,
      ),
    );
  });
});
