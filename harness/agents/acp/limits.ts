import { runningMs, when } from '../../system/clock.js';
import { limitReached, type ProcessEnd } from '../../system/process.js';
import type { Turn } from '../agent.js';
import type { AcpLaunch } from './launch.js';

export interface Limits {
  reached: Promise<ProcessEnd>;
  /** Restarts the idle timer. */
  resetIdle(): void;
  release(): void;
}

/** Not left to the process supervisor, which would kill the agent before it is asked to cancel. */
export function watchLimits({ timeoutMs, idleMs }: AcpLaunch, { signal, checkTool }: Turn): Limits {
  const startedAt = runningMs();
  let silentSince = startedAt;
  const resetIdle = (): void => void (silentSince = runningMs());
  function limit(): ProcessEnd | undefined {
    if (checkTool?.isRunning()) resetIdle();
    return limitReached({ signal, timeoutMs, idleMs }, runningMs() - startedAt, runningMs() - silentSince);
  }
  let end: ProcessEnd | undefined;
  let release = (): void => {};
  const reached = new Promise<ProcessEnd>((resolve) => {
    release = when(
      () => (end = limit()) !== undefined,
      () => resolve(end!),
    );
  });
  return { reached, resetIdle, release };
}
