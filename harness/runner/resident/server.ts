import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Verdict } from '../../report/verdict.js';
import { listenAt, type Channel } from '../../system/channel.js';
import { ownTag, type Environment } from '../../system/environment.js';
import { identityOf } from '../../system/process-identity.js';
import { makeSocketScratch } from '../../system/scratch.js';
import type { LoopMessage, LoopRequest, Stay } from '../messages.js';
import { residentRecord } from './record.js';

const POLL_MS = 500;

type Caller = Channel<LoopRequest, LoopMessage | 'ready'>;

export interface Worker {
  signal: AbortSignal;
  cancel(): void;
  serve(request: LoopRequest, send: (message: LoopMessage) => void): Promise<Verdict>;
}

/** After any other ending, something in the process may be broken. */
export function isFitToStay({ ending }: Verdict): boolean {
  return ['passed', 'failed', 'blocked'].includes(ending.kind);
}

/** Answers one caller at a time at a socket. `ended` resolves when it is cancelled, idle for too long, or replaced. */
export async function becomeResident(stay: Stay, env: Environment, worker: Worker): Promise<{ ended: Promise<void> }> {
  const socket = path.join(makeSocketScratch('resident'), 'socket');
  const record = residentRecord(stay.workspace, env);
  let answering: Promise<void> | undefined;
  let usedAt = Date.now();
  const server = await listenAt(socket, (caller: Caller) => {
    if (answering) return caller.close();
    answering = answer(caller, worker).finally(() => {
      answering = undefined;
      usedAt = Date.now();
    });
  });
  record.write({ key: stay.key, socket, process: identityOf(process.pid), tag: ownTag()! });

  const isNamed = (): boolean => record.read()?.socket === socket;
  const isWanted = (): boolean => answering !== undefined || (Date.now() - usedAt < stay.idleMs && isNamed());
  async function waitForEnd(): Promise<void> {
    const { signal } = worker;
    while (!signal.aborted && isWanted()) await sleep(POLL_MS, undefined, { signal }).catch(() => {});
    server.close();
    await answering;
    if (isNamed()) record.delete();
  }
  return { ended: waitForEnd() };
}

async function answer(caller: Caller, worker: Worker): Promise<void> {
  caller.send('ready');
  const request = await caller.receive();
  if (!request) return;
  let isAnswered = false;
  void caller.closed.then(() => isAnswered || worker.cancel());
  const verdict = await worker.serve(request, (message) => caller.send(message));
  const stays = isFitToStay(verdict) && !worker.signal.aborted;
  isAnswered = true;
  caller.send({ verdict, stays });
  if (!stays) worker.cancel();
}
