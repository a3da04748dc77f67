import { runningMs } from './clock.js';
import { duration, oneLine, plain } from './text.js';

const SILENT_MS = 3000;
const TAIL_LENGTH = 1000;

export interface ProcessProgress {
  onOutput(text: string): void;
  stop(): void;
}

/** Tells `onProgress` how long a process has run, and its last line. */
export function reportProgress(onProgress: (text: string) => void): ProcessProgress {
  const startedAt = runningMs();
  let tail = '';
  const timer = setInterval(() => {
    const elapsedMs = runningMs() - startedAt;
    const line = oneLine(plain(tail).trim().split('\n').at(-1)!, 120);
    if (elapsedMs >= SILENT_MS) onProgress(`${duration(elapsedMs)}: ${line || 'no output yet'}`);
  }, 1000).unref();
  return {
    onOutput: (text) => void (tail = text.slice(-TAIL_LENGTH).trim() || tail),
    stop: () => clearInterval(timer),
  };
}
