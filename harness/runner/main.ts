// The entry of the process that runs one spec, for Vitest and the command line alike.
import { on } from 'node:events';
import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { format } from 'node:util';
import { directoryOfSave } from '../job/watch-job.js';
import type { LoopHost } from '../loop/host.js';
import { runLoop } from '../loop/loop.js';
import { validate } from '../loop/validate.js';
import { endedEarly, type Verdict } from '../report/verdict.js';
import { lockRun } from '../store/lock.js';
import { AttemptRunner } from '../suite/attempt-runner.js';
import { Abort, messageOf } from '../system/abort.js';
import { ownTag } from '../system/environment.js';
import { bestEffort } from '../system/errors.js';
import { machineLimitIn } from '../system/machine-limits.js';
import { keepLibraryScratch, removeScratchOf } from '../system/scratch.js';
import { cacheInMemory } from '../tiers/commands/command-cache.js';
import { Warm } from '../tiers/warm.js';
import type { LoopMessage, LoopRequest, ParentMessage } from './client.js';

const cancellation = new AbortController();
const { signal } = cancellation;
for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect']) {
  process.on(event, () => cancellation.abort(new Abort('cancelled', 'The run was cancelled.')));
}
// A stray error still ends the run in order, with its children stopped and its report written.
process.on('uncaughtException', (error) => cancellation.abort(error));

const env = { ...process.env };
let unlock: (() => void) | undefined;
let kept: LoopHost['kept'];
let onWarning: (message: string) => void = () => {};
process.on('message', (message: ParentMessage) => 'warning' in message && onWarning(message.warning));

function send(message: LoopMessage): Promise<unknown> {
  // The parent may be gone, and the run must still finish shutting down.
  return new Promise((resolve) => process.send?.(message, undefined, undefined, resolve));
}

async function serve({ job, directory, log, isWatch, sendsAgentEvents }: LoopRequest): Promise<Verdict> {
  if (!unlock) {
    console.error = (...parts: unknown[]): void => bestEffort(() => appendFileSync(log, `${format(...parts)}\n`));
    keepLibraryScratch();
    unlock = await lockRun(directory, ownTag(), signal);
  }
  const attempts = new AttemptRunner(job, path.join(directory, 'cache'));
  try {
    const host: LoopHost = {
      kept: isWatch ? (kept ??= { warm: new Warm({ keepsServer: true }), cache: cacheInMemory() }) : undefined,
      env,
      signal,
      onEvent: (event) => void ((sendsAgentEvents || event.type !== 'agent') && send({ event })),
      onOutcomes: (outcomes) => void send({ outcomes }),
      onWarning: (listener) => (onWarning = listener),
      runAttempt: (request) => attempts.run(request),
    };
    if (!job.validate) return await runLoop(job, directory, host);
    return await validate(job, job.validate, job.validate.onSave ? directoryOfSave(directory) : directory, host);
  } finally {
    await attempts.close().catch(() => {});
  }
}

function verdictOfError(error: unknown, directory: string): Verdict {
  const abort = error instanceof Abort ? error : machineLimitIn(messageOf(error), [directory]);
  if (abort) return endedEarly(abort.code, abort.message);
  const remedy = `Check free disk space, and that ${directory} still exists.`;
  return endedEarly('infrastructure', `The run's own files could not be written: ${messageOf(error)}\n${remedy}`);
}

try {
  // Watch mode sends one request after another, so that the run stays locked and what is warm stays so.
  for await (const [message] of on(process, 'message', { signal }) as AsyncIterable<[ParentMessage]>) {
    if ('warning' in message) continue;
    const verdict = await serve(message).catch((error: unknown) => verdictOfError(error, message.directory));
    await send({ verdict });
  }
} finally {
  await kept?.warm.close();
  await removeScratchOf(ownTag()!).catch(() => {});
  unlock?.();
  process.exit(0);
}
