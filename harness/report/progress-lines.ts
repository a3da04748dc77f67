import { withRelativePaths } from '../system/text.js';
import type { Progress } from './verdict.js';

const ACTIVITY_INTERVAL_MS = 10_000;

export function progressLine({ attempt, maxAttempts, text }: Progress, name: string, elapsedMs: number): string {
  const seconds = Math.floor(elapsedMs / 1000);
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  return `[${name} ${clock}] ${attempt > 0 ? `attempt ${attempt} of ${maxAttempts}: ` : ''}${withRelativePaths(text)}`;
}

/** Progress for a log: a line for each phase and note, and one now and then for what the agent or a command is doing. */
export function plainProgress(name: string, print: (line: string) => void): (progress: Progress) => void {
  const startedAt = performance.now();
  let quietUntil = 0;
  return (progress) => {
    const now = performance.now();
    const isActivity = progress.kind === 'activity';
    if (isActivity && now < quietUntil) return;
    quietUntil = isActivity ? now + ACTIVITY_INTERVAL_MS : 0;
    print(progressLine(progress, name, now - startedAt));
  };
}
