import { randomUUID } from 'node:crypto';
import { textOf, TOKENS, type Api, type Message } from './script.js';

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

function messagesOf({ role, content }): Message[] {
  const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  if (role === 'assistant') return [{ role: 'model', endsTurn: !parts.some((part) => part.type === 'tool_use') }];
  if (role !== 'user') return [];
  return parts.map((part) =>
    part.type === 'tool_result'
      ? { role: 'tool', text: textOf(part.content) }
      : { role: 'user', text: part.text ?? '' },
  );
}

export const anthropic: Api = {
  path: /\/messages$/,
  read: ({ model, messages, tools = [] }) => ({
    model,
    messages: messages.flatMap(messagesOf),
    tools: tools.map((tool) => tool.name),
  }),
  events(answer, model) {
    const isText = 'text' in answer;
    // As in the real API, the output count is known only at the end.
    const usage = {
      input_tokens: TOKENS.input - TOKENS.cached,
      cache_read_input_tokens: TOKENS.cached,
      cache_creation_input_tokens: 0,
      output_tokens: 1,
    };
    const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model, content: [], usage };
    const block = isText
      ? { type: 'text', text: '' }
      : { type: 'tool_use', id: answer.id, name: answer.name, input: {} };
    const delta = isText
      ? { type: 'text_delta', text: answer.text }
      : { type: 'input_json_delta', partial_json: JSON.stringify(answer.input) };
    return [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      {
        type: 'message_delta',
        delta: { stop_reason: isText ? 'end_turn' : 'tool_use' },
        usage: { output_tokens: TOKENS.output },
      },
      { type: 'message_stop' },
    ];
  },
  error: (status, message) => ({ type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message } }),
};
