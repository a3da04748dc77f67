import { randomUUID } from 'node:crypto';
import { responses } from './responses.js';
import { textOf, TOKENS, type Api, type Message } from './script.js';

function messagesOf({ role, content, tool_calls: calls }): Message[] {
  if (role === 'assistant') return [{ role: 'model', endsTurn: !calls?.length }];
  return role === 'user' || role === 'tool' ? [{ role, text: textOf(content) }] : [];
}

export const chat: Api = {
  path: /\/chat\/completions$/,
  read: ({ model, messages, tools = [] }) => ({
    model,
    messages: messages.flatMap(messagesOf),
    tools: tools.map((tool) => tool.function.name),
  }),
  events(answer, model) {
    const chunk = { id: `chatcmpl-${randomUUID()}`, object: 'chat.completion.chunk', created: 0, model };
    const isText = 'text' in answer;
    const call = isText || { name: answer.name, arguments: JSON.stringify(answer.input) };
    const delta = isText
      ? { content: answer.text }
      : { tool_calls: [{ index: 0, id: answer.id, type: 'function', function: call }] };
    const usage = {
      prompt_tokens: TOKENS.input,
      prompt_tokens_details: { cached_tokens: TOKENS.cached },
      completion_tokens: TOKENS.output,
      total_tokens: TOKENS.input + TOKENS.output,
    };
    return [
      { ...chunk, choices: [{ index: 0, delta: { role: 'assistant', ...delta }, finish_reason: null }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason: isText ? 'stop' : 'tool_calls' }], usage },
    ];
  },
  error: responses.error,
  last: 'data: [DONE]',
};
