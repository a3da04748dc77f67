import { randomUUID } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { Redactor } from './redactor.js';

const CHUNK_BYTES = 256 * 1024;
const MAX_LINE_LENGTH = 8 * 1024 * 1024;

/**
 * A private, nameless file that a child writes to while we follow it. Unlike a pipe, it loses nothing when the child
 * exits abruptly, and a stray descendant that keeps it open holds nothing up.
 */
export class OutputFile {
  readonly descriptor: number;
  readonly #buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  readonly #decoder = new StringDecoder('utf8');
  #offset = 0;
  #unfinished = '';

  /** `onText` gets whole lines, redacted. */
  constructor(
    private readonly redactor: Redactor,
    private readonly onText: (text: string) => void,
  ) {
    const file = path.join(tmpdir(), `harness-output-${randomUUID()}`);
    this.descriptor = openSync(file, 'ax+', 0o600);
    unlinkSync(file);
  }

  /** Reads one chunk, and says whether there was any. */
  read(): boolean {
    // `echo x > /dev/stderr` reopens the file and truncates it.
    if (fstatSync(this.descriptor).size < this.#offset) this.#offset = 0;
    const length = readSync(this.descriptor, this.#buffer, 0, CHUNK_BYTES, this.#offset);
    this.#offset += length;
    const chunk = this.#decoder.write(this.#buffer.subarray(0, length));
    const end = chunk.lastIndexOf('\n') + 1;
    if (end > 0) {
      this.onText(this.redactor.redact(this.#unfinished + chunk.slice(0, end)));
      this.#unfinished = '';
    }
    this.#unfinished += chunk.slice(end);
    if (this.#unfinished.length > MAX_LINE_LENGTH) this.#flushLongLine();
    return length > 0;
  }

  close(): void {
    if (this.#unfinished) this.onText(`${this.redactor.redact(this.#unfinished)}\n`);
    closeSync(this.descriptor);
  }

  #flushLongLine(): void {
    const text = this.redactor.redact(this.#unfinished);
    const end = text.length - this.redactor.longest;
    this.onText(text.slice(0, end));
    this.#unfinished = text.slice(end);
  }
}
