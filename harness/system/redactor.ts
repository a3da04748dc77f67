import { createReadStream, createWriteStream } from 'node:fs';
import { rename } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';

export const MASK = '[redacted]';
/** Masking shorter values, such as "true" or "1", would garble ordinary output. */
const MIN_SECRET_LENGTH = 8;
/** So would masking a development password such as "postgres", in the brief too. */
const PLAIN_WORD = /^[a-z]{1,11}$/;

/** Masks every secret that the run knows of. */
export class Redactor {
  #secrets: string[] = [];

  /** How much of an unfinished text to hold back, so that a secret split in two is still seen whole. */
  get longest(): number {
    return this.#secrets[0]?.length ?? 0;
  }

  get size(): number {
    return this.#secrets.length;
  }

  add(secrets: Iterable<string>): void {
    const forms = [...secrets]
      .flatMap((secret) => secret.split('\n'))
      .map((line) => line.trim())
      .flatMap((line) => [line, line.replace(/^0x/, ''), JSON.stringify(line).slice(1, -1)])
      .filter((form) => form.length >= MIN_SECRET_LENGTH && !PLAIN_WORD.test(form));
    this.#secrets = [...new Set([...this.#secrets, ...forms])].toSorted((a, b) => b.length - a.length);
  }

  /** Redacts every text within plain data. */
  redactValues<Value>(value: Value): Value {
    if (typeof value === 'string') return this.redact(value) as Value;
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item: unknown) => this.redactValues(item)) as Value;
    const copy = { ...value };
    for (const key in copy) copy[key] = this.redactValues(copy[key]);
    return copy;
  }

  async redactFile(file: string): Promise<void> {
    const redact = this.redact.bind(this);
    await pipeline(
      async function* () {
        for await (const line of createInterface(createReadStream(file))) yield `${redact(line)}\n`;
      },
      createWriteStream(`${file}.tmp`),
    );
    await rename(`${file}.tmp`, file);
  }

  findsIn(content: Buffer | string): boolean {
    return this.#secrets.some((secret) => content.includes(secret));
  }

  redact(text: string): string {
    return this.#secrets.reduce((rest, secret) => (rest.includes(secret) ? rest.replaceAll(secret, MASK) : rest), text);
  }
}
