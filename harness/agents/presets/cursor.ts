import path from 'node:path';
import { z } from 'zod';
import { UNKNOWN_USAGE } from '../../model/usage.js';
import type { Turn } from '../agent.js';
import { anyOf, option, type Preset } from './preset.js';
import { amount, ifValid, initEvent, jsonOf, parserOf, resultEvent, type StreamEvent, type Parser } from './stream.js';
import { toolCall, toolInput } from './tool-call.js';

const HEADLESS = ['-p', '--output-format', 'stream-json', '--force', '--trust'];

export const cursor: Preset = {
  title: 'Cursor CLI',
  // Other programs are called `agent` too.
  programs: ['cursor-agent', 'agent'],
  remedies: {
    install: 'Install it from https://cursor.com/cli, or name another agent in "generator".',
    login: 'Run "agent login", or set CURSOR_API_KEY.',
  },
  login: () => anyOf('CURSOR_(API_KEY|AUTH_TOKEN|CONFIG_DIR)'),
  invocation: (turn, { args }) => ({
    args: [...cursorArgs(turn), ...option('--resume', turn.resume?.id), ...args],
    files: turn.mcp && {
      ...cursorMcpFile(turn),
      [path.join(turn.workspace, '.cursor/cli.json')]: {
        permissions: { allow: [], deny: ['Shell(*)', 'Read(**)', 'Write(**)'] },
      },
    },
  }),
  parser: cursorParser,
};

export function cursorArgs({ workspace, model, mcp }: Turn): string[] {
  return [
    ...HEADLESS,
    ...option('--workspace', workspace),
    ...(mcp ? ['--approve-mcps'] : []),
    ...option('--model', model),
  ];
}

/** Cursor takes an MCP server only from a file. */
export function cursorMcpFile({ workspace, mcp }: Turn): Record<string, object> {
  return mcp ? { [path.join(workspace, '.cursor/mcp.json')]: { mcpServers: { [mcp.name]: { url: mcp.url } } } } : {};
}

/** A tool is `{ readToolCall: { args } }`, or `{ function: { name, arguments } }`, next to other keys. */
const tool = z.object({ args: toolInput, name: ifValid(z.string()), arguments: ifValid(z.string()) });

const tokens = z.object({
  inputTokens: amount,
  outputTokens: amount,
  cacheReadTokens: ifValid(amount),
  cacheWriteTokens: amount.catch(0),
});

const events = z.discriminatedUnion('type', [
  initEvent,
  z.object({
    type: z.literal('assistant'),
    message: z.object({ content: z.array(z.object({ text: z.string().default('') })) }),
  }),
  z.object({
    type: z.literal('tool_call'),
    call_id: ifValid(z.string()),
    tool_call: z.record(z.string(), ifValid(tool)),
  }),
  resultEvent.extend({ usage: ifValid(tokens) }),
]);

export function cursorParser(): Parser {
  const calls = new Set<string>();
  return parserOf(events, (event): StreamEvent[] => {
    switch (event.type) {
      case 'system':
        return [{ type: 'session', id: event.session_id, model: event.model }];
      case 'assistant':
        return [{ type: 'text', text: event.message.content.map(({ text }) => text).join('') }];
      case 'tool_call':
        // A call is shown when it starts and again when it ends.
        if (event.call_id && calls.has(event.call_id)) return [];
        if (event.call_id) calls.add(event.call_id);
        return Object.entries(event.tool_call).flatMap(([key, call]) => (call ? readTool(key, call) : []));
      case 'result': {
        const failed = event.is_error || event.subtype !== 'success';
        const failure = failed ? { message: event.result || event.subtype } : undefined;
        return [...(event.usage ? [readUsage(event.usage)] : []), { type: 'end', failure }];
      }
    }
  });
}

function readTool(key: string, call: z.output<typeof tool>): StreamEvent[] {
  if (key === 'function') return [toolCall(call.name ?? key, toolInput.parse(jsonOf(call.arguments ?? '')))];
  return key.endsWith('ToolCall') ? [toolCall(key.replace(/ToolCall$/, ''), call.args)] : [];
}

function readUsage({
  inputTokens,
  outputTokens,
  cacheReadTokens,
  cacheWriteTokens,
}: z.output<typeof tokens>): StreamEvent {
  const input = inputTokens + (cacheReadTokens ?? 0) + cacheWriteTokens;
  return {
    type: 'usage',
    usage: { ...UNKNOWN_USAGE, inputTokens: input, cachedTokens: cacheReadTokens ?? null, outputTokens },
  };
}
