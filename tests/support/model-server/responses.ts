import { randomUUID } from 'node:crypto';
import { textOf, TOKENS, type Answer, type Api, type Message } from './script.js';

function messagesOf({ type, role, content, output }): Message[] {
  if (type === 'function_call') return [{ role: 'model', endsTurn: false }];
  if (type === 'function_call_output') return [{ role: 'tool', text: textOf(output) }];
  if (role === 'assistant') return [{ role: 'model', endsTurn: true }];
  return role === 'user' ? [{ role, text: textOf(content) }] : [];
}

/** A tool in a namespace is named `namespace.tool`. */
function namesOf({ type, name, tools }): string[] {
  return type === 'namespace' ? tools.map((tool) => `${name}.${tool.name}`) : [name ?? type];
}

function itemOf(answer: Answer) {
  if ('text' in answer) {
    const content = [{ type: 'output_text', text: answer.text }];
    return { type: 'message', id: `msg_${randomUUID()}`, role: 'assistant', content };
  }
  const [name, namespace] = answer.name.split('.').toReversed();
  return { type: 'function_call', call_id: answer.id, name, namespace, arguments: JSON.stringify(answer.input) };
}

export const responses: Api = {
  path: /\/responses$/,
  read: ({ model, input, tools = [] }) => ({
    model,
    messages: input.flatMap(messagesOf),
    tools: tools.flatMap(namesOf),
  }),
  events(answer) {
    const id = `resp_${randomUUID()}`;
    const usage = {
      input_tokens: TOKENS.input,
      input_tokens_details: { cached_tokens: TOKENS.cached },
      output_tokens: TOKENS.output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: TOKENS.input + TOKENS.output,
    };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', output_index: 0, item: itemOf(answer) },
      { type: 'response.completed', response: { id, usage } },
    ];
  },
  error: (status, message) => ({ error: { message, type: 'invalid_request_error', code: String(status) } }),
};
