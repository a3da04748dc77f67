import { plain } from './text.js';

const MAX_LINE_LENGTH = 500;
const WHOLE_OUTPUT_LENGTH = 6000;
const TAIL_LINES = 15;
const CONTEXT_LINES = 4;
const DIAGNOSTIC =
  /\berror( TS\d+|\[\w+\])?:|Error\b.{0,30}:|:\d+:\d+.{0,9}\berror\b|^\s*(\d+:\d+\s+error|FAIL|panic:|✘)/;
const SUSPICIOUS = /\b(errors?|err!|fail(ed|ure)?|fatal|cannot|exception|not found|missing)\b/i;
/** Quick tests that whatever the two above match also passes. */
const MAY_BE_DIAGNOSTIC = /[eE]rror|FAIL|panic:|✘/;
const MAY_BE_SUSPICIOUS = /err|fail|fatal|cannot|exception|not found|missing/i;

interface Line {
  number: number;
  text: string;
}

/** The first distinct lines offered, up to a total length. */
class LineSelection {
  readonly lines: Line[] = [];
  readonly #seen = new Set<string>();

  constructor(private room: number) {}

  get isFull(): boolean {
    return this.room <= 0;
  }

  offer(line: Line): boolean {
    if (this.isFull || this.#seen.has(line.text)) return false;
    // A slice would keep the whole chunk that it came from in memory.
    const text = structuredClone(line.text);
    this.room -= text.length + 1;
    this.#seen.add(text);
    this.lines.push({ number: line.number, text });
    return true;
  }
}

/**
 * Picks, in constant memory, the lines of an output that a person would read: errors wherever they are, and the end.
 * It chooses evidence only; no verdict depends on it.
 */
export class Digest {
  readonly #whole: Line[] = [];
  readonly #diagnostics = new LineSelection(7000);
  readonly #context = new LineSelection(2500);
  readonly #suspicious = new LineSelection(1500);
  readonly #tail: Line[] = [];
  #lines = 0;
  #length = 0;
  #contextLeft = 0;

  /** Of a stretch of lines in which nothing can be picked, only the end is looked at. */
  addText(text: string): void {
    const mayPick =
      this.#length <= WHOLE_OUTPUT_LENGTH ||
      this.#contextLeft > 0 ||
      (!this.#diagnostics.isFull && MAY_BE_DIAGNOSTIC.test(text)) ||
      (!this.#suspicious.isFull && MAY_BE_SUSPICIOUS.test(text));
    const lines = mayPick ? text.split('\n') : lastLines(text, TAIL_LINES + 1);
    // A number that is left out shows as a gap.
    if (!mayPick && lines.length > TAIL_LINES) this.#lines++;
    for (const line of lines) this.add(line);
  }

  add(rawLine: string): void {
    const text = plain(rawLine.slice(0, MAX_LINE_LENGTH)).trimEnd();
    if (!text) return;
    const line = { number: ++this.#lines, text };
    this.#length += text.length + 1;
    if (this.#length <= WHOLE_OUTPUT_LENGTH) this.#whole.push(line);

    if (DIAGNOSTIC.test(text) && this.#diagnostics.offer(line)) {
      // Linters and bundlers name the file on the line before the error.
      const previous = this.#tail.at(-1);
      if (previous && !DIAGNOSTIC.test(previous.text)) this.#context.offer(previous);
      this.#contextLeft = CONTEXT_LINES;
    } else if (this.#contextLeft-- > 0) this.#context.offer(line);
    else if (SUSPICIOUS.test(text)) this.#suspicious.offer(line);

    if (this.#tail.push(line) > TAIL_LINES) this.#tail.shift();
  }

  toString(): string {
    const picked =
      this.#length <= WHOLE_OUTPUT_LENGTH
        ? this.#whole
        : [...this.#diagnostics.lines, ...this.#context.lines, ...this.#suspicious.lines, ...this.#tail];
    const lines = [...new Map(picked.map((line) => [line.number, line])).values()].toSorted(
      (a, b) => a.number - b.number,
    );
    return lines
      .map((line, index) => (line.number > (lines[index - 1]?.number ?? 0) + 1 ? `[…]\n${line.text}` : line.text))
      .join('\n');
  }
}

/** Blank ones are not counted. */
function lastLines(text: string, most: number): string[] {
  const lines: string[] = [];
  for (let end = text.length; end > 0 && lines.length < most;) {
    const start = text.lastIndexOf('\n', end - 1);
    const line = text.slice(start + 1, end);
    if (line.trim()) lines.unshift(line);
    end = start;
  }
  return lines;
}
