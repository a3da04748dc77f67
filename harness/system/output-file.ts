import { randomUUID } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readSync, unlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { Environment } from './environment.js';
import { execSync } from './exec.js';
import type { Redactor } from './redactor.js';
import { scratchPrefix } from './scratch.js';

const CHUNK_BYTES = 256 * 1024;
const MAX_LINE_LENGTH = 8 * 1024 * 1024;
const PACKAGE = path.dirname(createRequire(import.meta.url).resolve('#package'));
const PRELOAD = `--require ${JSON.stringify(path.join(PACKAGE, 'dist/harness/system/blocking-output.cjs'))}`;

/** For a child that writes to a FIFO, where a Node process that exits abruptly would lose the end of its output. */
export function withBlockingOutput(env: Environment): Environment {
  if (env.NODE_OPTIONS?.includes(PRELOAD)) return env;
  return { ...env, NODE_OPTIONS: [env.NODE_OPTIONS, PRELOAD].filter(Boolean).join(' ') };
}

/**
 * A private, nameless place that a child writes to while we follow it, so a stray descendant that keeps it open holds
 * nothing up. A `file` loses nothing when an agent exits abruptly; a `fifo` is not emptied by a script's `> /dev/stderr`.
 */
export class OutputFile {
  readonly descriptor: number;
  readonly #reader: number;
  readonly #buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  readonly #decoder = new StringDecoder('utf8');
  #offset = 0;
  #unfinished = '';

  /** `onText` gets whole lines, redacted. */
  constructor(
    private readonly kind: 'file' | 'fifo',
    private readonly redactor: Redactor,
    private readonly onText: (text: string) => void,
  ) {
    const file = scratchPrefix('output') + randomUUID();
    if (kind === 'fifo' && execSync(['mkfifo', '-m', '600', file]).status !== 0)
      throw new Error(`mkfifo could not create ${file}.`);
    this.#reader =
      kind === 'fifo' ? openSync(file, constants.O_RDONLY | constants.O_NONBLOCK) : openSync(file, 'wx+', 0o600);
    this.descriptor = openSync(file, 'a');
    unlinkSync(file);
  }

  /** Reads one chunk, and says whether there was any. */
  read(): boolean {
    const length = this.kind === 'fifo' ? this.#readFifo() : this.#readFile();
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
    closeSync(this.#reader);
  }

  #readFile(): number {
    // See blocking-output.cts for why it is a bigint.
    if (fstatSync(this.#reader, { bigint: true }).size < this.#offset) this.#offset = 0;
    const length = readSync(this.#reader, this.#buffer, 0, CHUNK_BYTES, this.#offset);
    this.#offset += length;
    return length;
  }

  #readFifo(): number {
    try {
      return readSync(this.#reader, this.#buffer, 0, CHUNK_BYTES, null);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return 0;
      throw error;
    }
  }

  #flushLongLine(): void {
    const text = this.redactor.redact(this.#unfinished);
    const end = text.length - this.redactor.longest;
    this.onText(text.slice(0, end));
    this.#unfinished = text.slice(end);
  }
}
