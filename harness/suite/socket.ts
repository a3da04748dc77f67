import { once } from 'node:events';
import { rmSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { endedEarly } from '../report/verdict.js';
import { messageOf } from '../system/abort.js';
import { makeSocketScratch } from '../system/scratch.js';
import type { Answer } from './protocol.js';

export interface AnswerServer {
  path: string;
  close(): void;
}

/** Answers suites, each of which sends its spec's path and waits. The socket is in a folder that only this user can open. */
export async function serveAnswers(answer: (specPath: string) => Promise<Answer>): Promise<AnswerServer> {
  const folder = makeSocketScratch('s');
  const server = net.createServer({ allowHalfOpen: true }, (socket) => {
    socket.on('error', () => socket.destroy());
    void readAll(socket)
      .then(answer)
      .catch((error: unknown) => endedEarly('infrastructure', messageOf(error)))
      .then((reply) => socket.end(JSON.stringify(reply)));
  });
  const close = (): void => {
    process.off('exit', close);
    server.close();
    rmSync(folder, { recursive: true, force: true });
  };
  process.once('exit', close);
  const socketPath = path.join(folder, 'socket');
  await once(server.listen(socketPath), 'listening');
  return { path: socketPath, close };
}

export async function askForAnswer(socketPath: string, specPath: string): Promise<Answer> {
  return JSON.parse(await readAll(net.connect(socketPath).end(specPath))) as Answer;
}

/** Unlike iterating over the socket, this leaves it open for the reply. */
async function readAll(socket: net.Socket): Promise<string> {
  const chunks: Buffer[] = [];
  await once(
    socket.on('data', (chunk: Buffer) => chunks.push(chunk)),
    'end',
  );
  return Buffer.concat(chunks).toString();
}
