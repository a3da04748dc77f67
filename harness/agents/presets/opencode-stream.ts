import { z } from 'zod';
import type { Usage } from '../../model/usage.js';
import { amount, ifValid, parserOf, sessionId, sum, type StreamEvent, type Parser } from './stream.js';
import { toolCall, toolInput } from './tool-call.js';

const finish = z.object({
  id: z.string(),
  reason: z.string(),
  cost: amount.catch(0),
  tokens: z.object({
    input: amount,
    output: amount,
    reasoning: amount,
    cache: z.object({ read: amount, write: amount }),
  }),
});
type Finish = z.output<typeof finish>;

/** OpenCode 1 has `name` and `data`, and OpenCode 2 the others. */
const error = z.object({
  name: ifValid(z.string()),
  data: ifValid(z.object({ message: ifValid(z.string()), statusCode: ifValid(z.number()) })),
  type: ifValid(z.string()),
  message: ifValid(z.string()),
  status: ifValid(z.number()),
});

const base = z.object({ sessionID: sessionId });
const events = z.discriminatedUnion('type', [
  base.extend({ type: z.literal('step_start') }),
  base.extend({ type: z.literal('text'), part: z.object({ text: z.string() }) }),
  base.extend({
    type: z.literal('tool_use'),
    part: z.object({ tool: z.string(), state: z.object({ input: toolInput }) }),
  }),
  base.extend({ type: z.literal('step_finish'), part: finish }),
  base.extend({ type: z.literal('error'), error }),
]);

export function opencodeParser(): Parser {
  const steps = new Map<string, Finish>();
  let calledTool = false;
  let hasFailed = false;

  /** Some providers say "stop" after a tool call, and OpenCode then continues. */
  function endOf({ reason }: Finish): StreamEvent[] {
    if (calledTool || reason === 'tool-calls' || reason === 'unknown') return [];
    return [{ type: 'end', failure: reason === 'stop' ? undefined : { message: `the model stopped for: ${reason}` } }];
  }

  function read(event: z.output<typeof events>): StreamEvent[] {
    switch (event.type) {
      case 'step_start':
        calledTool = false;
        // OpenCode 2 may print the start of a step after its error.
        return hasFailed ? [] : [{ type: 'step' }];
      case 'text':
        return [{ type: 'text', text: event.part.text }];
      case 'tool_use':
        calledTool = true;
        return [toolCall(event.part.tool, event.part.state.input)];
      case 'step_finish':
        steps.set(event.part.id, event.part);
        return [{ type: 'usage', usage: usageOf([...steps.values()]) }, ...endOf(event.part)];
      case 'error': {
        const { name, data, type = name ?? 'error', message = data?.message ?? type, status } = event.error;
        hasFailed = true;
        const isLogin = /^(ProviderAuthError|provider\.auth)$/.test(type);
        return [{ type: 'end', failure: { message, status: isLogin ? 401 : (status ?? data?.statusCode) } }];
      }
    }
  }

  return parserOf(events, (event) => [{ type: 'session', id: event.sessionID }, ...read(event)]);
}

function usageOf(steps: Finish[]): Usage {
  return {
    inputTokens: sum(steps.map(({ tokens }) => tokens.input + tokens.cache.read + tokens.cache.write)),
    cachedTokens: sum(steps.map(({ tokens }) => tokens.cache.read)),
    outputTokens: sum(steps.map(({ tokens }) => tokens.output + tokens.reasoning)),
    steps: steps.length,
    costUsd: sum(steps.map(({ cost }) => cost)),
  };
}
