import type { ProcessEnd } from '../../system/process.js';
import type { AcpLaunch } from './launch.js';

export interface Limits {
  reached: Promise<ProcessEnd>;
  /** Restarts the idle timer. */
  resetIdle(): void;
  release(): void;
}

/** Not left to the process supervisor, which would kill the agent before it is asked to cancel. */
export function watchLimits({ timeoutMs, idleMs }: AcpLaunch, signal: AbortSignal): Limits {
  let reach: (end: ProcessEnd) => void;
  const reached = new Promise<ProcessEnd>((resolve) => (reach = resolve));
  const total = setTimeout(() => reach({ reason: 'timeout', limitMs: timeoutMs }), timeoutMs);
  const idle = setTimeout(() => reach({ reason: 'idle', limitMs: idleMs }), Math.min(idleMs, timeoutMs));
  const onAbort = (): void => reach({ reason: 'stopped' });
  signal.addEventListener('abort', onAbort);
  return {
    reached,
    resetIdle: () => void idle.refresh(),
    release(): void {
      clearTimeout(total);
      clearTimeout(idle);
      signal.removeEventListener('abort', onAbort);
    },
  };
}
