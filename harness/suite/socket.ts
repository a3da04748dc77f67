import { rmSync } from 'node:fs';
import path from 'node:path';
import type { Outcome } from '../model/check.js';
import { endedEarly } from '../report/verdict.js';
import { messageOf } from '../system/abort.js';
import { connectTo, listenAt, type Channel } from '../system/channel.js';
import { makeSocketScratch } from '../system/scratch.js';
import type { Answer, Question } from './protocol.js';

export interface AnswerServer {
  path: string;
  close(): void;
}

/** Gets the outcomes that are final before the answer is. */
export type OutcomeListener = (outcomes: Outcome[]) => void;

type Reply = { early: Outcome[] } | { answer: Answer };

/** Answers suites. The socket is in a folder that only this user can open. */
export async function serveAnswers(
  answerTo: (question: Question, onOutcomes: OutcomeListener) => Promise<Answer>,
): Promise<AnswerServer> {
  const folder = makeSocketScratch('s');
  const socketPath = path.join(folder, 'socket');
  const server = await listenAt(socketPath, async (suite: Channel<Question, Reply>) => {
    const question = await suite.receive();
    if (!question) return;
    try {
      suite.send({ answer: await answerTo(question, (early) => suite.send({ early })) });
    } catch (error) {
      suite.send({ answer: endedEarly('infrastructure', messageOf(error)) });
    }
    suite.close();
  });
  const close = (): void => {
    process.off('exit', close);
    server.close();
    rmSync(folder, { recursive: true, force: true });
  };
  process.once('exit', close);
  return { path: socketPath, close };
}

export async function askForAnswer(
  socketPath: string,
  question: Question,
  onOutcomes: OutcomeListener,
): Promise<Answer> {
  const channel = await connectTo<Reply, Question>(socketPath);
  channel.send(question);
  for (let reply = await channel.receive(); reply; reply = await channel.receive()) {
    if ('answer' in reply) return reply.answer;
    onOutcomes(reply.early);
  }
  throw new Error('The connection ended.');
}
