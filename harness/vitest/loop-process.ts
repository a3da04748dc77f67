// The entry of the process that runs one spec, for Vitest and the command line alike.
import { once } from 'node:events';
import path from 'node:path';
import { runLoop } from '../loop/loop.js';
import { endedEarly } from '../report/verdict.js';
import { Abort, messageOf } from '../system/abort.js';
import { AttemptRunner } from './attempt-runner.js';
import type { LoopMessage, LoopRequest } from './launch.js';

const cancellation = new AbortController();
for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect']) {
  process.on(event, () => cancellation.abort(new Abort('cancelled', 'The run was cancelled.')));
}
// A stray error still ends the run in order, with its children stopped and its report written.
process.on('uncaughtException', (error) => cancellation.abort(error));

function send(message: LoopMessage): Promise<unknown> {
  // The parent may be gone, and the run must still finish unwinding.
  return new Promise((resolve) => process.send?.(message, undefined, undefined, resolve));
}

const [{ job, directory, sendsAgentEvents }] = (await once(process, 'message')) as [LoopRequest];
const attempts = new AttemptRunner(job, path.join(directory, 'cache'));
const verdict = await runLoop(job, directory, {
  env: { ...process.env },
  signal: cancellation.signal,
  onEvent: (event) => void ((sendsAgentEvents || event.type !== 'agent') && send({ event })),
  onWarning: (listener) => process.on('message', ({ warning }: { warning: string }) => listener(warning)),
  runAttempt: (request) => attempts.run(request),
}).catch((error: unknown) =>
  endedEarly(
    'infrastructure',
    `The run's own files could not be written: ${messageOf(error)}\nCheck free disk space, and that ${directory} still exists.`,
  ),
);
await send({ verdict });
await attempts.close().catch(() => {});
process.exit(0);
