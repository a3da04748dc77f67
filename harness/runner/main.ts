// The entry of the process that runs one spec, for Vitest and the command line alike.
import { on } from 'node:events';
import { Abort } from '../system/abort.js';
import type { LoopMessage, ParentMessage } from './messages.js';
import { becomeResident, isFitToStay } from './resident/server.js';
import { LoopServer } from './serve.js';

const cancellation = new AbortController();
const { signal } = cancellation;
const cancel = (): void => cancellation.abort(new Abort('cancelled', 'The run was cancelled.'));
for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect']) process.on(event, cancel);
// A stray error still ends the run in order, with its children stopped and its report written.
process.on('uncaughtException', (error) => cancellation.abort(error));

const env = { ...process.env };
const server = new LoopServer(env, signal, cancel);
process.on('message', (message: ParentMessage) => 'warning' in message && server.onWarning(message.warning));

function send(message: LoopMessage): Promise<unknown> {
  // The parent may be gone, and the run must still finish shutting down.
  return new Promise((resolve) => process.send?.(message, undefined, undefined, resolve));
}

try {
  // Watch mode sends one request after another.
  for await (const [message] of on(process, 'message', { signal }) as AsyncIterable<[ParentMessage]>) {
    if ('warning' in message) continue;
    const verdict = await server.serve(message, (each) => void send(each));
    const stay = isFitToStay(verdict) && !signal.aborted ? message.stay : undefined;
    const resident = stay && (await becomeResident(stay, env, server).catch(() => undefined));
    if (resident) process.off('disconnect', cancel);
    await send({ verdict, stays: resident !== undefined });
    if (resident) await resident.ended.finally(cancel);
  }
} finally {
  await server.close();
  process.exit(0);
}
