import { once } from 'node:events';
import { rmSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { Outcome } from '../model/check.js';
import { endedEarly } from '../report/verdict.js';
import { messageOf } from '../system/abort.js';
import { makeSocketScratch } from '../system/scratch.js';
import type { Answer, Question } from './protocol.js';

export interface AnswerServer {
  path: string;
  close(): void;
}

/** Gets the outcomes that are final before the answer is. */
export type OutcomeListener = (outcomes: Outcome[]) => void;

type Reply = { early: Outcome[] } | { answer: Answer };

/** Answers suites, with a line of JSON for each message. The socket is in a folder that only this user can open. */
export async function serveAnswers(
  answerTo: (question: Question, onOutcomes: OutcomeListener) => Promise<Answer>,
): Promise<AnswerServer> {
  const folder = makeSocketScratch('s');
  const server = net.createServer((socket) => {
    const send = (reply: Reply): void => void socket.write(lineOf(reply));
    socket.on('error', () => socket.destroy());
    void once(createInterface(socket), 'line')
      .then(([line]) => answerTo(JSON.parse(String(line)) as Question, (early) => send({ early })))
      .catch((error: unknown) => endedEarly('infrastructure', messageOf(error)))
      .then((answer) => socket.end(lineOf({ answer })));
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

export async function askForAnswer(
  socketPath: string,
  question: Question,
  onOutcomes: OutcomeListener,
): Promise<Answer> {
  const socket = net.connect(socketPath);
  await once(socket, 'connect');
  socket.write(lineOf(question));
  for await (const line of createInterface(socket)) {
    const reply = JSON.parse(line) as Reply;
    if ('answer' in reply) return reply.answer;
    onOutcomes(reply.early);
  }
  throw new Error('The connection ended.');
}

/** Newer versions of Node also end a line at U+2028 and U+2029, which JSON leaves as they are. */
function lineOf(message: Question | Reply): string {
  return `${JSON.stringify(message).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;
}
