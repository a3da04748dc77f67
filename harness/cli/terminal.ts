import { plainProgress, progressLine } from '../report/progress-lines.js';
import type { Progress } from '../report/verdict.js';

const CLEAR_LINE = '\r\u001B[2K';
const WRAP_OFF = '\u001B[?7l';
const WRAP_ON = '\u001B[?7h';

export interface ProgressView {
  show(progress: Progress): void;
  close(): void;
}

/** On a terminal, one line that is redrawn beneath the notes; elsewhere, plain lines. */
export function terminalProgress(name: string, stream: NodeJS.WriteStream): ProgressView {
  if (!stream.isTTY || process.env.TERM === 'dumb') {
    return { show: plainProgress(name, (line) => stream.write(`${line}\n`)), close: () => {} };
  }
  const startedAt = performance.now();
  const lineOf = (progress: Progress): string => progressLine(progress, name, performance.now() - startedAt);
  let phase = '';
  let current: Progress | undefined;
  const draw = (): void => void (current && stream.write(`${CLEAR_LINE}${WRAP_OFF}${lineOf(current)}${WRAP_ON}`));
  const clock = setInterval(draw, 1000);
  return {
    show(progress): void {
      if (progress.kind === 'note') stream.write(`${CLEAR_LINE}${lineOf(progress)}\n`);
      if (progress.kind === 'phase') phase = (current = progress).text;
      if (progress.kind === 'activity') current = { ...progress, text: `${phase}, ${progress.text}` };
      draw();
    },
    close(): void {
      clearInterval(clock);
      stream.write(CLEAR_LINE);
    },
  };
}
