import { z } from 'zod';
import { UNKNOWN_USAGE } from '../../model/usage.js';
import { amount, ifValid, parserOf, sessionId, type StreamEvent, type Parser } from './stream.js';
import { toolCall, toolInput } from './tool-call.js';

const stats = z.object({ total_tokens: amount, input_tokens: amount, cached: ifValid(amount) });

const events = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: sessionId, model: ifValid(z.string()) }),
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
  z.object({ type: z.literal('tool_use'), tool_id: z.string(), tool_name: z.string(), parameters: toolInput }),
  z.object({ type: z.literal('tool_result'), tool_id: z.string(), error: ifValid(z.object({ type: z.string() })) }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({
    type: z.literal('result'),
    status: z.string(),
    error: ifValid(z.object({ message: z.string() })),
    stats: ifValid(stats),
  }),
]);

export function geminiParser(): Parser {
  const calls = new Map<string, string>();
  let steps = 0;
  let expectsModelOutput = true;

  /** The model's first output after the prompt, or after a tool's result, is a new call. */
  function answer(output: StreamEvent): StreamEvent[] {
    if (!expectsModelOutput) return [output];
    expectsModelOutput = false;
    return [{ type: 'step' }, { type: 'usage', usage: { ...UNKNOWN_USAGE, steps: ++steps } }, output];
  }

  function readStats({ total_tokens: total, input_tokens: inputTokens, cached }: z.output<typeof stats>): StreamEvent {
    // Its own `output_tokens` leaves out the thinking.
    const tokens = { inputTokens, cachedTokens: cached ?? null, outputTokens: Math.max(0, total - inputTokens) };
    return { type: 'usage', usage: { ...tokens, steps, costUsd: null } };
  }

  return parserOf(events, (event): StreamEvent[] => {
    switch (event.type) {
      case 'init':
        return [{ type: 'session', id: event.session_id, model: event.model }];
      case 'message':
        return answer({ type: 'text-piece', text: event.content });
      case 'tool_use': {
        const call = toolCall(event.tool_name, event.parameters);
        calls.set(event.tool_id, `${call.name} ${call.command ?? call.paths.join(' ')}`);
        return answer(call);
      }
      case 'tool_result':
        expectsModelOutput = true;
        if (event.error?.type !== 'policy_violation') return [];
        return [
          { type: 'warning', message: `Gemini CLI's own policy denied: ${calls.get(event.tool_id) ?? 'a tool'}` },
        ];
      case 'error':
        return [{ type: 'warning', message: event.message }];
      case 'result': {
        const failure = event.status === 'success' ? undefined : (event.error ?? { message: event.status });
        return [...(event.stats ? [readStats(event.stats)] : []), { type: 'end', failure }];
      }
    }
  });
}
