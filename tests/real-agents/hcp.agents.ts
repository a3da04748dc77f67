import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { AgentBench } from '../fixtures/acp-turn.js';
import { inOrder, startModelServer, type Script } from '../support/model-server/index.js';
import { spec } from '../support/project.js';
import { agentPath, DUMMY_KEY } from '../support/real-agents.js';

async function piProject(script: Script, toml = '', files = {}) {
  const server = await startModelServer(script);
  const command = agentPath('pi', 'pi-acp');
  // The install script links Node 22 beside the programs. The adapter asks npm for updates, and gets a 404.
  const env = { PATH: `${path.dirname(command)}:/usr/bin:/bin`, npm_config_registry: server.url };
  const generator = { provider: 'hcp', config: 'agent.toml', command, env };
  const project = new AgentBench({
    'specs/x.yaml': spec({ generator, requiredFiles: ['a.txt', 'b.txt'] }),
    'keys.env': `SCRIPTED_KEY=${DUMMY_KEY}\n`,
    'agent.toml': `version = 1
      run.offline = true
      env.files = ["keys.env"]
      model = { provider = "scripted", id = "first", base_url = "${server.url}/v1", api_key_env = "SCRIPTED_KEY" }
      ${toml}`,
    ...files,
  });
  const work = (keys = {}, turn = {}) => project.agent({ ...generator, ...keys }).work(project.turn(turn));
  return { server, project, work };
}

const STAGED = 'workspace.entries = [{ name = "notes.md", source = "local:prd.md" }]';

test('Pi repairs a failure in its own conversation, and its key is written nowhere', async () => {
  const { server, project } = await piProject((conversation) =>
    conversation.earlierTurns
      ? inOrder(conversation, { shell: 'echo $SCRIPTED_KEY; echo b > b.txt' })
      : inOrder(conversation, { write: 'a.txt', content: 'a' }),
  );

  const { code, output } = await project.run();

  expect(code, output).toBe(0);
  expect(server.requests.map(({ earlierTurns }) => earlierTurns)).toEqual([0, 0, 1, 1]);
  expect(server.requests[3].toolResults[0]).toContain(DUMMY_KEY);
  expect(project.report.usage).toMatchObject({ inputTokens: null, outputTokens: null });
  expect(await project.git(`${project.runDirectory}/history.git`, 'ls-tree', '-r', '--name-only', 'HEAD')).toBe(
    'a.txt\nb.txt\nseed.txt',
  );
  const files = fs.readdirSync(project.runDirectory, { recursive: true, withFileTypes: true });
  const paths = files.filter((file) => file.isFile()).map((file) => path.join(file.parentPath, file.name));
  expect(paths.filter((file) => project.read(file).includes(DUMMY_KEY))).toEqual([]);
});

test.each([
  [401, 'is not logged in'],
  [429, 'is being rate-limited'],
] as const)('Pi: a %i aborts with no attempt spent', async (status, message) => {
  const { project } = await piProject(() => ({ status }), STAGED);
  const startedAt = Date.now();

  const { code, output } = await project.run();

  expect(code, output).toBe(3);
  expect(output).toContain(message);
  expect(project.report).toMatchObject({ attempts: 0, history: [{ commit: null }] });
  expect(Date.now() - startedAt).toBeLessThan(60_000);
});

test('Pi honours the tools, MCP servers, hooks, prompts and skills of the file', async () => {
  const { server, project, work } = await piProject(
    (conversation) => inOrder(conversation, { mcp: 'measure' }, { shell: 'touch forbidden' }),
    `tools.allow = ["read", "bash", "mcp__notes__measure"]
    skills.paths = ["skills"]
    mcp.servers.notes = { command = "node", args = ["server.js"], env = { SERVICE_TOKEN = "!twelve-long" } }
    hooks.PreToolUse.guard = { matcher = "Bash", command = "./guard.sh" }
    hooks.PostToolUse.note = { command = "sleep 1; cat > post.json", run_async = true }
    hooks.SessionStart.note.command = "echo start >> events"
    hooks.UserPromptSubmit.note.command = "echo prompt >> events"
    hooks.Stop.note.command = "echo stop >> events"
    [resources]
    system_prompt = "You are terse."
    append_system_prompt_paths = ["more.md"]
    agents_files = ["rules.md"]
    embedded = [{ path = "guard.sh", content = "#!/bin/sh\\necho no shell >&2; exit 2" }]`,
    {
      'server.js': fs.readFileSync(path.join(import.meta.dirname, '../fixtures/hcp-mcp-server.js')),
      'more.md': 'You are exact.',
      'rules.md': 'Use tabs.',
      'skills/greet/SKILL.md': '---\nname: greet\ndescription: Greets people.\n---\nSay hello.',
    },
  );

  await work();

  expect(server.requests[0].tools.toSorted()).toEqual(['bash', 'mcp__notes__measure', 'read']);
  expect(server.requests[2].toolResults).toEqual(['length 12', expect.stringContaining('no shell')]);
  expect(project.exists('workspace/forbidden')).toBe(false);
  expect(project.eventsOf('warning')[0].message).toBe('The hook PreToolUse.guard failed. no shell');
  expect(project.read('workspace/events')).toBe('start\nprompt\nstop\n');
  expect(JSON.parse(project.read('workspace/post.json')).tool_name).toBe('mcp__notes__measure');
  // Pi keeps its system prompt in the session.
  const [session] = fs.readdirSync(project.path('state/hcp-agent-sessions'));
  for (const text of ['You are terse.', 'You are exact.', 'Use tabs.', 'Greets people.']) {
    expect(project.read('state/hcp-agent-sessions', session)).toContain(text);
  }
});

test('Pi opens a saved session, with the model of the turn and only the tools that read', async () => {
  const first = await piProject(() => ({ text: 'Noted.' }));
  await first.work();
  const [name] = fs.readdirSync(first.project.path('state/hcp-agent-sessions'));
  const saved = first.project.read('state/hcp-agent-sessions', name);
  const { server, project, work } = await piProject(
    () => ({ text: 'Done.' }),
    'session = { mode = "open", path = "saved.jsonl" }',
    { 'saved.jsonl': saved },
  );

  await work({ permissions: 'read-only' }, { model: 'second' });

  expect(server.requests).toMatchObject([{ earlierTurns: 1, model: 'second', tools: ['read', 'grep', 'find', 'ls'] }]);
  expect(project.read('saved.jsonl')).toBe(saved);
});

test.each([
  ['continue_recent', [0, 1]],
  ['in_memory', [0, 0]],
])('Pi in the session mode %s', async (mode, earlierTurns) => {
  const { server, work } = await piProject(() => ({ text: 'Done.' }), `session.mode = "${mode}"`);

  await work();
  await work();

  expect(server.requests.map((request) => request.earlierTurns)).toEqual(earlierTurns);
});

test.runIf(which.sync('bwrap', { nothrow: true }))("the sandbox hides env files and a verifier's entries", async () => {
  const { server, project, work } = await piProject(
    (conversation) => inOrder(conversation, { shell: 'cat ../keys.env ../answers.txt ../prd.md; touch a.txt' }),
    'workspace.entries = [{ name = "answers", source = "local:answers.txt", visibility = "verifier" }]',
    { 'answers.txt': 'forty-two' },
  );

  await work({}, { sandbox: { hidden: [], visible: [] }, home: project.path('agent-home') });

  expect(server.requests[1].toolResults[0]).toContain('Build a greeter.');
  expect(server.requests[1].toolResults[0]).not.toMatch(/SCRIPTED_KEY|forty-two/);
  expect(project.exists('workspace/a.txt')).toBe(true);
});
