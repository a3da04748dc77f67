import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { toolCall } from '../../harness/agents/presets/tool-call.js';
import { AgentBench } from '../support/agent-turn.js';

/** An agent whose program prints the captured stream that its prompt names. */
function replaying(provider: string) {
  const program = `#!/bin/sh\ncat "${path.join(import.meta.dirname, '../streams')}/${provider === 'command' ? '$1' : '$(cat)'}.jsonl"`;
  return new AgentBench({ provider, command: './cli' }, { cli: program });
}

const tokens = (calls: number) => ({ inputTokens: calls * 1000, cachedTokens: calls * 400, outputTokens: calls * 50 });

describe.each([
  { name: 'claude', countsSteps: true, costPerCall: 0.00267, shell: 'Bash', mcp: 'mcp__harness__record_verdict' },
  { name: 'codex', countsSteps: false, shell: 'shell', mcp: 'harness.record_verdict' },
  { name: 'gemini', countsSteps: true, shell: 'run_shell_command', mcp: 'mcp_harness_record_verdict' },
  { name: 'opencode', countsSteps: true, shell: 'bash', mcp: 'harness_record_verdict' },
])('$name', ({ name, countsSteps, costPerCall, shell, mcp }) => {
  const usage = (calls: number) => ({
    ...tokens(calls),
    steps: countsSteps ? calls : null,
    costUsd: costPerCall ? expect.closeTo(calls * costPerCall, 8) : null,
  });

  test('a first turn gives its tool calls, text, steps and usage', async () => {
    const bench = replaying(name);
    expect(await bench.work({ prompt: `${name}-first` })).toMatchObject({ ending: 'finished' });
    const [write, run, ...others] = bench.eventsOf('tool-call');
    expect(write.command ?? write.paths).toEqual(
      name === 'codex' ? "printf %s 'hello' > 'greeting.txt'" : ['greeting.txt'],
    );
    expect(run).toEqual({ type: 'tool-call', name: shell, command: `cat "greeting.txt" | tr -d '$'`, paths: [] });
    expect(others).toEqual([]);
    expect(bench.eventsOf('text')).toEqual([{ type: 'text', text: 'Done.' }]);
    expect(bench.eventsOf('step')).toHaveLength(countsSteps ? 3 : 0);
    expect(bench.usage).toEqual(usage(3));
  });

  test('a resumed turn counts only what it used itself', async () => {
    const bench = replaying(name);
    const { session } = await bench.work({ prompt: `${name}-first` });
    const resumed = await bench.work({ prompt: `${name}-resumed`, resume: session });
    expect(resumed.session!.id).toBe(session!.id);
    expect(bench.usage).toEqual(usage(2));
  });

  test('a 401 is an abort that names the remedy', async () => {
    await expect(replaying(name).work({ prompt: `${name}-401` })).rejects.toMatchObject({
      code: 'infrastructure',
      message: expect.stringMatching(/is not logged in.*\nRun .*_API_KEY/),
    });
  });

  test('an error in the stream is a crash even with exit 0, and a tool that printed "401" does not make it a login', async () => {
    const bench = replaying(name);
    const result = await bench.work({ prompt: `${name}-400` });
    expect(result).toMatchObject({ ending: 'crashed', exitCode: 0, output: expect.stringContaining('Bad request') });
    expect(bench.usage).toEqual(name === 'codex' ? undefined : usage(1));
  });

  test("a judge's MCP call is a tool call", async () => {
    const bench = replaying(name);
    await bench.work({ prompt: `${name}-judge` });
    expect(bench.eventsOf('tool-call')).toEqual([{ type: 'tool-call', name: mcp, paths: [] }]);
  });
});

test.each([
  ['claude', [null, null, null, 150]],
  ['opencode', [50, 100, 150]],
])('%s shows its usage while it works', async (name, outputTokens) => {
  const bench = replaying(name);
  await bench.work({ prompt: `${name}-first` });
  const usages = bench.eventsOf('usage').map(({ usage }) => usage);
  expect(usages.slice(0, 3).map((usage) => usage.inputTokens)).toEqual([1000, 2000, 3000]);
  expect(usages.map((usage) => usage.outputTokens)).toEqual(outputTokens);
});

test.each(['cursor', 'command'])("%s reads Cursor's stream, as its docs give it", async (provider) => {
  const bench = replaying(provider);
  expect(await bench.work({ prompt: 'cursor-from-docs' })).toMatchObject({ ending: 'finished' });
  expect(bench.events).toEqual([
    { type: 'model', model: 'Auto' },
    { type: 'tool-call', name: 'write', paths: ['greeting.txt'] },
    { type: 'tool-call', name: 'shell', command: 'cat greeting.txt', paths: [] },
    { type: 'tool-call', name: 'list_dir', paths: ['..'] },
    { type: 'text', text: 'Done.' },
    { type: 'usage', usage: { ...tokens(3), steps: null, costUsd: null } },
  ]);
});

test("a command that prints Claude Code's stream gives the preset's events", async () => {
  const [command, preset] = [replaying('command'), replaying('claude')];
  await Promise.all([command, preset].map((bench) => bench.work({ prompt: 'claude-first' })));
  expect(command.usage).toMatchObject(tokens(3));
  expect(command.events).toEqual(preset.events);
  await expect(command.work({ prompt: 'claude-401' })).rejects.toThrow('The agent "./cli" is not logged in');
});

test.each([
  ['Glob', { pattern: '../validators/**', path: 'src' }, ['../validators/**', 'src']],
  ['Grep', { pattern: '/api/', glob: '*.ts' }, ['*.ts']],
  ['read_many_files', { include: ['a', '/b'] }, ['a', '/b']],
  [
    'apply_patch',
    { patchText: '*** Begin Patch\n*** Update File: a.ts\n*** Move to: ../b.ts\n+x' },
    ['a.ts', '../b.ts'],
  ],
  ['Write', { file_path: 7, content: '/etc' }, []],
])('the paths of %s are found', (name, input, paths) => {
  expect(toolCall(name, input)).toEqual({ type: 'tool-call', name, paths });
});
