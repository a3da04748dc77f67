import { once } from 'node:events';
import http from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { AgentBench } from '../support/agent-turn.js';
import { inOrder, startModelServer } from '../support/model-server/index.js';
import { startMcpServer } from '../support/model-server/mcp-server.js';
import { Project, spec } from '../support/project.js';
import { realAgent } from '../support/real-agents.js';

const INTERACTIVE_ARGS = {
  claude: ['-p', '--allowedTools', 'Bash', '--', 'Build it.'],
  codex: ['exec', '--sandbox', 'danger-full-access', '--dangerously-bypass-hook-trust', 'Build it.'],
  gemini: ['--approval-mode', 'yolo', '--prompt', 'Build it.'],
};

/** So that the CLI gives up before its provider is back. */
function withFewRetries(generator: ReturnType<typeof realAgent>) {
  const args = generator.args.map((arg) =>
    arg.replace('wire_api', 'request_max_retries=0,stream_max_retries=0,wire_api'),
  );
  return { ...generator, args, env: { ...generator.env, CLAUDE_CODE_MAX_RETRIES: '0' } };
}

describe.each(['claude', 'codex', 'gemini'] as const)('%s', (name) => {
  test('is blocked by the installed hook until the check passes', async () => {
    const { url, requests } = await startModelServer((talk) =>
      talk.prompt.includes('### FAIL required-file:a.txt')
        ? inOrder(talk, { shell: 'echo a > a.txt' })
        : { text: 'Done.' },
    );
    const { command, args, model, env } = realAgent(name, url);
    const project = new Project({ 'specs/x.yaml': spec({ requiredFiles: ['a.txt'] }), '.gitignore': 'node_modules' });
    await project.git('.', 'init');
    project.write({
      '../home/.codex/config.toml': `[projects.${JSON.stringify(project.root)}]\ntrust_level = "trusted"\n`,
    });
    expect((await project.harness(['hook', 'install', '--agent', name, 'specs/x.yaml'])).code).toBe(0);

    const { code, output } = await project.start([command, ...args, '--model', model, ...INTERACTIVE_ARGS[name]], env)
      .done;

    expect(code, output).toBe(0);
    expect(
      requests.filter(({ tools }) => tools.length > 0),
      output,
    ).toHaveLength(3);
    expect(project.report).toMatchObject({ passed: true });
  });

  test('runs the checks in its turn, by the command and by the tool', async () => {
    const calls = [{ shell: '.harness-context/check; echo "exit $?"' }, { shell: 'echo a > a.txt' }, { mcp: 'check' }];
    const { url, requests } = await startModelServer((talk) => inOrder(talk, ...calls));
    const project = new Project({
      'specs/x.yaml': spec({ generator: realAgent(name, url), requiredFiles: ['a.txt'] }),
    });

    const { code, output } = await project.run();

    expect({ code, attempts: project.report.attempts }, output).toEqual({ code: 0, attempts: 1 });
    const [byCommand, , byTool] = requests.at(-1)!.toolResults;
    expect(byCommand).toMatch(/FAIL required-file:a\.txt[^]*exit 1/);
    expect(byTool).toMatch(/(\d+) of \1 checks? pass/);
  });

  test('goes on in the same conversation after a 529, with no attempt spent', async () => {
    const { url, requests } = await startModelServer((talk) => {
      if (talk.prompts.some((prompt) => prompt.includes('provider was unavailable')))
        return talk.toolResults.some((result) => result.includes('resumed-work'))
          ? { text: 'Done.' }
          : { shell: 'echo resumed-work | tee b.txt' };
      return inOrder(talk, { shell: 'echo first | tee a.txt' }, { status: 529 });
    });
    const generator = withFewRetries(realAgent(name, url));
    const project = new Project({ 'specs/x.yaml': spec({ generator, requiredFiles: ['a.txt', 'b.txt'] }) });
    if (name === 'gemini') {
      const file = `${generator.env['GEMINI_CLI_HOME']}/.gemini/settings.json`;
      const settings = JSON.parse(project.read(file));
      project.write({ [file]: { ...settings, general: { ...settings.general, maxAttempts: 1 } } });
    }

    const { code, output } = await project.run();

    expect({ code, attempts: project.report.attempts }, output).toEqual({ code: 0, attempts: 1 });
    expect(output).toContain('Trying again');
    expect(requests.at(-1)!.prompts.filter((prompt) => prompt.includes('Build a greeter.'))).toHaveLength(2);
  });

  test('reaches the tools of a judge behind a proxy', async () => {
    const proxied: string[] = [];
    const proxy = http.createServer((request, response) => (proxied.push(request.url!), response.writeHead(502).end()));
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => proxy.close().closeAllConnections());
    const mcp = await startMcpServer();
    const { url } = await startModelServer((talk) =>
      inOrder(talk, { mcp: 'record_verdict', input: { verdict: 'pass' } }),
    );
    const bench = new AgentBench(realAgent(name, url));
    const address = `http://127.0.0.1:${(proxy.address() as { port: number }).port}`;

    await bench.work({ mcp, env: { ...bench.env, HTTP_PROXY: address, NO_PROXY: 'localhost' } });

    expect({ verdicts: mcp.verdicts, proxied }).toEqual({ verdicts: ['pass'], proxied: [] });
  });
});

test('Claude Code writes dot files in its workspace, and nothing outside it', async () => {
  const files = ['.npmrc', '.yarnrc.yml', '.husky/pre-commit', '.vscode/settings.json', '.claude/skills/a/SKILL.md'];
  const writes = [...files, '../outside.txt'].map((write) => ({ write, content: '{}' }));
  const { url } = await startModelServer((talk) => inOrder(talk, ...writes));
  const bench = new AgentBench(realAgent('claude', url));

  await bench.work();

  expect(files.filter((file) => !bench.exists('seed', file))).toEqual([]);
  expect(bench.exists('outside.txt')).toBe(false);
});

test('Codex goes on over HTTP when its WebSocket is refused', async () => {
  const { url, refusedSockets } = await startModelServer((talk) => inOrder(talk, { shell: 'echo a > a.txt' }));
  const generator = realAgent('codex', url);
  const args = generator.args.map((arg) => arg.replace('wire_api', 'supports_websockets=true,wire_api'));
  const bench = new AgentBench({ ...generator, args });

  expect((await bench.work()).ending).toBe('finished');
  expect(refusedSockets.length).toBeGreaterThan(1);
});
