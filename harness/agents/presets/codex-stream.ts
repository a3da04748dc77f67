import { z } from 'zod';
import { UNKNOWN_USAGE, type Usage } from '../../model/usage.js';
import type { AgentSession } from '../agent.js';
import { amount, ifValid, parserOf, sessionId, since, type StreamEvent, type Parser } from './stream.js';
import { toolCall, toolInput } from './tool-call.js';

const id = z.string();
const item = z.discriminatedUnion('type', [
  z.object({ id, type: z.literal('agent_message'), text: z.string() }),
  z.object({ id, type: z.literal('command_execution'), command: z.string() }),
  z.object({ id, type: z.literal('file_change'), changes: z.array(z.object({ path: z.string() })) }),
  z.object({ id, type: z.literal('mcp_tool_call'), server: z.string(), tool: z.string(), arguments: toolInput }),
  z.object({ id, type: z.literal('web_search') }),
  z.object({ id, type: z.literal('error'), message: z.string() }),
]);

const tokens = z.object({ input_tokens: amount, cached_input_tokens: ifValid(amount), output_tokens: amount });

const events = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: sessionId }),
  z.object({ type: z.enum(['item.started', 'item.completed']), item }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('turn.completed'), usage: ifValid(tokens) }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
]);

export function codexParser(resumed?: AgentSession): Parser {
  const seen = new Set<string>();
  let earlier: Usage | undefined;

  return parserOf(events, (event): StreamEvent[] => {
    switch (event.type) {
      case 'thread.started':
        earlier = event.thread_id === resumed?.id ? resumed.totals : undefined;
        return [{ type: 'session', id: event.thread_id }];
      case 'error':
        // Where a proxy refuses WebSockets, Codex goes on over HTTPS.
        if (/\bwss?:\/\//.test(event.message)) return [];
        return [{ type: 'retry', failure: { message: event.message } }];
      case 'turn.failed':
        return [{ type: 'end', failure: event.error }];
      case 'turn.completed':
        return [...(event.usage ? readUsage(event.usage, earlier) : []), { type: 'end' }];
      default:
        if (seen.has(event.item.id)) return [];
        seen.add(event.item.id);
        return [readItem(event.item)];
    }
  });
}

/** Codex counts the whole conversation, and does not show where one call to the model ends. */
function readUsage(reported: z.output<typeof tokens>, earlier?: Usage): StreamEvent[] {
  const totals: Usage = {
    ...UNKNOWN_USAGE,
    inputTokens: reported.input_tokens,
    cachedTokens: reported.cached_input_tokens ?? null,
    outputTokens: reported.output_tokens,
  };
  const usage: Usage = {
    ...UNKNOWN_USAGE,
    inputTokens: since(earlier?.inputTokens, totals.inputTokens),
    cachedTokens: since(earlier?.cachedTokens, totals.cachedTokens),
    outputTokens: since(earlier?.outputTokens, totals.outputTokens),
  };
  return [
    { type: 'usage', usage },
    { type: 'totals', totals },
  ];
}

function readItem(done: z.output<typeof item>): StreamEvent {
  switch (done.type) {
    case 'agent_message':
      return { type: 'text', text: done.text };
    case 'command_execution':
      return toolCall('shell', { command: shellLineOf(done.command) });
    case 'file_change':
      return toolCall('apply_patch', { paths: done.changes.map((change) => change.path) });
    case 'mcp_tool_call':
      return toolCall(`${done.server}.${done.tool}`, done.arguments);
    case 'web_search':
      return toolCall('web_search', {});
    case 'error':
      return { type: 'warning', message: done.message };
  }
}

/** Codex shows the model's line quoted, as the argument of `/bin/bash -lc`. */
function shellLineOf(command: string): string {
  const quoted = /^\S*sh -l?c (.+)$/s.exec(command)?.[1];
  if (quoted === undefined) return command;
  return quoted.replace(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? escaped ?? double!.replace(/\\([$`"\\])/g, '$1'),
  );
}
