import { TOKENS, type Api, type Message } from './script.js';

const STATUS_NAMES = { 400: 'INVALID_ARGUMENT', 401: 'UNAUTHENTICATED', 429: 'RESOURCE_EXHAUSTED' };

function messagesOf({ role, parts }): Message[] {
  if (role === 'model') return [{ role, endsTurn: !parts.some((part) => part.functionCall) }];
  return parts.map(({ functionResponse, text = '' }) =>
    functionResponse ? { role: 'tool', text: JSON.stringify(functionResponse.response) } : { role: 'user', text },
  );
}

export const gemini: Api = {
  path: /:streamGenerateContent$/,
  read: ({ contents, tools = [] }, url) => ({
    model: /models\/([^:]+):/.exec(url)![1],
    messages: contents.flatMap(messagesOf),
    tools: tools.flatMap((group) => group.functionDeclarations ?? []).map((tool) => tool.name),
  }),
  events(answer, model) {
    const part = 'text' in answer ? answer : { functionCall: { name: answer.name, args: answer.input } };
    const usageMetadata = {
      promptTokenCount: TOKENS.input,
      cachedContentTokenCount: TOKENS.cached,
      candidatesTokenCount: TOKENS.output,
      totalTokenCount: TOKENS.input + TOKENS.output,
    };
    const candidates = [{ index: 0, content: { role: 'model', parts: [part] }, finishReason: 'STOP' }];
    return [{ candidates, usageMetadata, modelVersion: model }];
  },
  error: (code, message) => ({ error: { code, message, status: STATUS_NAMES[code] ?? 'INTERNAL' } }),
};
