import { z } from 'zod';
import { UNKNOWN_USAGE, type Usage } from '../../model/usage.js';
import type { AgentSession } from '../agent.js';
import {
  amount,
  ifValid,
  initEvent,
  parserOf,
  resultEvent,
  since,
  sum,
  type StreamEvent,
  type Parser,
} from './stream.js';
import { toolCall, toolInput } from './tool-call.js';

interface Tokens {
  input: number;
  cached: number;
  output: number;
}

const apiTokens = z
  .object({
    input_tokens: amount,
    cache_read_input_tokens: amount.catch(0),
    cache_creation_input_tokens: amount.catch(0),
    output_tokens: amount,
  })
  .transform((usage): Tokens => ({
    input: usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
    cached: usage.cache_read_input_tokens,
    output: usage.output_tokens,
  }));

const modelTokens = z
  .object({ inputTokens: amount, cacheReadInputTokens: amount, cacheCreationInputTokens: amount, outputTokens: amount })
  .transform((usage): Tokens => ({
    input: usage.inputTokens + usage.cacheReadInputTokens + usage.cacheCreationInputTokens,
    cached: usage.cacheReadInputTokens,
    output: usage.outputTokens,
  }));

const block = z.union([
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool_use'), name: z.string(), input: toolInput }),
]);

const assistant = z.object({
  type: z.literal('assistant'),
  /** Set on a message that the CLI made up to show an error. */
  error: ifValid(z.string()),
  message: z.object({ id: ifValid(z.string()), content: z.array(ifValid(block)), usage: ifValid(apiTokens) }),
});

const result = resultEvent.extend({
  errors: ifValid(z.array(z.string())),
  api_error_status: ifValid(z.number()),
  total_cost_usd: ifValid(amount),
  usage: ifValid(apiTokens),
  /** Unlike `usage`, this counts subagents. */
  model_usage_since_last_result: ifValid(z.record(z.string(), modelTokens)),
  permission_denials: ifValid(z.array(z.object({ tool_name: z.string() }))),
});

const system = z.discriminatedUnion('subtype', [
  initEvent,
  z.object({
    type: z.literal('system'),
    subtype: z.literal('api_retry'),
    error_status: ifValid(z.number()),
    error: z.string().catch('unknown'),
  }),
]);

const STATUS_BY_ERROR: Record<string, number> = { authentication_failed: 401, billing_error: 402, rate_limit: 429 };

export function claudeParser(resumed?: AgentSession): Parser {
  const messages = new Set<string | undefined>();
  const settled: Tokens[] = [];
  /** The calls since the last result. Their output count is only the one that their stream began with. */
  let running: Tokens[] = [];
  let lastError = '';

  function usage(costUsd: number | null): StreamEvent {
    const known = [...settled, ...running];
    const total = (key: keyof Tokens): number | null => (known.length > 0 ? sum(known.map((each) => each[key])) : null);
    const outputTokens = running.length > 0 ? null : total('output');
    const tokens = { inputTokens: total('input'), cachedTokens: total('cached'), outputTokens };
    return { type: 'usage', usage: { ...tokens, steps: messages.size, costUsd } };
  }

  function readMessage({ error, message }: z.output<typeof assistant>): StreamEvent[] {
    lastError = error ?? '';
    if (error) return [];
    const output = message.content.flatMap((each) =>
      each?.type === 'tool_use' ? toolCall(each.name, each.input) : (each ?? []),
    );
    // Each block of a message comes as an event of its own, with the same usage.
    if (messages.has(message.id)) return output;
    messages.add(message.id);
    if (message.usage) running.push(message.usage);
    return [{ type: 'step' }, ...output, usage(null)];
  }

  function readResult(event: z.output<typeof result>): StreamEvent[] {
    const byModel = Object.values(event.model_usage_since_last_result ?? {});
    const tokens = byModel.length > 0 ? byModel : event.usage && [event.usage];
    if (tokens) {
      settled.push(...tokens);
      running = [];
    }
    // The tokens are this turn's, but the cost is the whole conversation's.
    const totals: Usage = { ...UNKNOWN_USAGE, costUsd: event.total_cost_usd ?? null };
    const denied = (event.permission_denials ?? []).map(({ tool_name }): StreamEvent => ({
      type: 'warning',
      message: `Claude Code was denied its tool ${tool_name}.`,
    }));
    const failure = {
      message: event.result || event.errors?.join('\n') || event.subtype,
      status: event.api_error_status ?? STATUS_BY_ERROR[lastError],
    };
    return [
      ...denied,
      usage(since(resumed?.totals?.costUsd, totals.costUsd)),
      { type: 'totals', totals },
      { type: 'end', failure: event.is_error || event.subtype !== 'success' ? failure : undefined },
    ];
  }

  return parserOf(z.union([system, assistant, result]), (event): StreamEvent[] => {
    if (event.type === 'assistant') return readMessage(event);
    if (event.type === 'result') return readResult(event);
    if (event.subtype === 'init') return [{ type: 'session', id: event.session_id, model: event.model }];
    const message = event.error_status ? `${event.error} (${event.error_status})` : event.error;
    return [{ type: 'retry', failure: { message, status: event.error_status } }];
  });
}
