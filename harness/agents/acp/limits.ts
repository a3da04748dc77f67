import type { ProcessEnd } from '../../system/process.js';
import type { AcpLaunch } from './launch.js';

export interface Limits {
  reached: Promise<ProcessEnd>;
  /** Restarts the wait for silence. */
  heard(): void;
  release(): void;
}

/** Kept here and not by the process's supervisor, which would end the agent before it is asked to cancel. */
export function watchLimits({ timeoutMs, idleMs }: AcpLaunch, signal: AbortSignal): Limits {
  let reach: (end: ProcessEnd) => void;
  const reached = new Promise<ProcessEnd>((resolve) => (reach = resolve));
  const total = setTimeout(() => reach({ reason: 'timeout', limitMs: timeoutMs }), timeoutMs);
  const idle = setTimeout(() => reach({ reason: 'idle', limitMs: idleMs }), Math.min(idleMs, timeoutMs));
  const onAbort = (): void => reach({ reason: 'stopped' });
  signal.addEventListener('abort', onAbort);
  return {
    reached,
    heard: () => void idle.refresh(),
    release(): void {
      clearTimeout(total);
      clearTimeout(idle);
      signal.removeEventListener('abort', onAbort);
    },
  };
}
