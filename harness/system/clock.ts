const TICK_MS = 500;
/** Between two ticks, more than this means that the process or the machine was suspended. */
const LONGEST_GAP_MS = 2000;

let lastTick = performance.now();
let running = lastTick;
const startedAt = Date.now() - running;
setInterval(runningMs, TICK_MS).unref();

/** The clock of every time limit. It stands still while this process is suspended. */
export function runningMs(): number {
  const now = performance.now();
  running += Math.min(now - lastTick, LONGEST_GAP_MS);
  lastTick = now;
  return running;
}

/** How far the wall clock has gone on without `runningMs`. */
export function suspendedMs(): number {
  return Date.now() - startedAt - runningMs();
}

/** Calls `action` once `isDue` holds, unless the returned function is called first. */
export function when(isDue: () => boolean, action: () => void): () => void {
  const timer = setInterval(() => {
    if (!isDue()) return;
    clearInterval(timer);
    action();
  }, 50);
  return () => clearInterval(timer);
}
