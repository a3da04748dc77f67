import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { anthropic } from './anthropic.js';
import { chat } from './chat.js';
import { gemini } from './gemini.js';
import { responses } from './responses.js';
import { conversationOf, type Conversation, type Script } from './script.js';
import { toolCall } from './tools.js';

export { inOrder, TOKENS, type Conversation, type Reply, type Script } from './script.js';

const APIS = [anthropic, responses, gemini, chat];
const ERROR_MESSAGES = {
  400: 'Bad request',
  401: 'Invalid API key',
  429: 'Too many requests',
  500: 'Server error',
  529: 'Overloaded',
};

export interface ModelServer {
  url: string;
  /** Every call to the model, in order. */
  requests: Conversation[];
  /** It answers a WebSocket as a company's proxy does, with a 403. */
  refusedSockets: string[];
}

/** A model on loopback that answers by a script, in four providers' APIs. It closes when the test ends. */
export async function startModelServer(script: Script): Promise<ModelServer> {
  const requests: Conversation[] = [];
  const mistakes: unknown[] = [];

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const [pathname] = request.url!.split('?');
    const api = APIS.find(({ path }) => path.test(pathname));
    if (!api || request.method !== 'POST') return void response.writeHead(404).end();

    const conversation = conversationOf(api.read(await json(request), pathname));
    requests.push(conversation);
    const reply = await script(conversation);
    if ('status' in reply) {
      response.writeHead(reply.status, { 'content-type': 'application/json' });
      return void response.end(JSON.stringify(api.error(reply.status, ERROR_MESSAGES[reply.status])));
    }
    const said = 'text' in reply ? reply : { id: `call_${randomUUID()}`, ...toolCall(reply, conversation.tools) };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of api.events(said, conversation.model)) {
      response.write(`${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end(api.last && `${api.last}\n\n`);
  }

  const server = createServer((request, response) => {
    answer(request, response).catch((error) => {
      if (error.code !== 'ECONNRESET') mistakes.push(error);
      response.writeHead(400).end(String(error));
    });
  });
  const refusedSockets: string[] = [];
  server.on('upgrade', (request, socket) => {
    refusedSockets.push(request.url!);
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    if (mistakes.length > 0) throw mistakes[0];
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, refusedSockets };
}
