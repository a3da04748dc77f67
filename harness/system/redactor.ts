import { createReadStream, createWriteStream } from 'node:fs';
import { rename } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { encodingsOf, MAX_EXPANSION, type Encoding } from './secret-encodings.js';
import { clip, plain } from './text.js';

export const MASK = '[redacted]';
/** Masking shorter values, such as "true" or "1", would garble ordinary output. */
const MIN_SECRET_LENGTH = 8;
/** So would masking a development password such as "postgres", in the brief too. */
const PLAIN_WORD = /^[a-z]{1,11}$/;
const MIN_STATED_LENGTH = 4;
/** The first and last lines of a PEM key are in any code that reads one. */
const PEM_BOUNDARY = /^-----(BEGIN|END) [A-Z\d ]+-----$/;
/** A longer secret is matched in parts, since a regular expression has a maximum size. */
const MAX_PART_LENGTH = 256;

/** Whether a value is distinct enough to be masked. */
export function isMaskable(value: string): boolean {
  return value.length >= MIN_SECRET_LENGTH && !PLAIN_WORD.test(value) && !PEM_BOUNDARY.test(value);
}

/** Masks every secret that the run knows of, in each of its encodings. */
export class Redactor {
  /** Longest first, since one secret may contain another. */
  #secrets: { text: string; encodings: Encoding[] }[] = [];

  /** The folder under which a copy has each of the user's paths. Without it, a path is the user's own. */
  pathPrefix: string | undefined;

  /** How much of an unfinished text to hold back, so that a secret split in two is still seen whole. */
  get longest(): number {
    return Buffer.byteLength(this.#secrets[0]?.text ?? '') * MAX_EXPANSION;
  }

  get size(): number {
    return this.#secrets.length;
  }

  /** `areStated` is for values that the spec says are secret. They are masked even if short, or a plain word. */
  add(secrets: Iterable<string>, areStated = false): void {
    const known = new Set(this.#secrets.map(({ text }) => text));
    const texts = [...secrets]
      .flatMap((secret) => secret.split('\n'))
      .map((line) => line.trim())
      .flatMap((line) => [line, line.replace(/^0x/, '')])
      .filter((line) => isMaskable(line) || (areStated && line.length >= MIN_STATED_LENGTH))
      .flatMap(partsOf)
      .filter((text) => !known.has(text));
    const added = [...new Set(texts)].map((text) => ({ text, encodings: encodingsOf(text) }));
    this.#secrets = [...this.#secrets, ...added].toSorted((a, b) => b.text.length - a.text.length);
  }

  /** Text from an app or an agent, fit to be shown. It is redacted before the cut, which could leave half a secret. */
  excerpt(text: string, maxBytes: number): string {
    return clip(this.redact(plain(text)), maxBytes);
  }

  /** Redacts every text within plain data, except a text or a list under one of `keptKeys`. */
  redactValues<Value>(value: Value, keptKeys?: Set<string>): Value {
    if (typeof value === 'string') return this.redact(value) as Value;
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item: unknown) => this.redactValues(item, keptKeys)) as Value;
    const copy = { ...value };
    for (const key in copy) {
      const isKept = keptKeys?.has(key) && (typeof copy[key] === 'string' || Array.isArray(copy[key]));
      if (!isKept) copy[key] = this.redactValues(copy[key], keptKeys);
    }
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

  /** Whether `content` holds a secret that `earlier` does not. One that could be there by chance does not count. */
  findsIn(content: Buffer | string, earlier = ''): boolean {
    if (this.size === 0) return false;
    const text = content.toString();
    return this.#secrets
      .filter((secret) => isMaskable(secret.text))
      .some(({ encodings }) => matchesAny(text, encodings) && !matchesAny(earlier, encodings));
  }

  redact(text: string): string {
    let rest = this.pathPrefix ? text.replaceAll(`${this.pathPrefix}/`, '/') : text;
    for (const { encodings } of this.#secrets)
      for (const each of encodings) if (mayMatch(rest, each)) rest = rest.replace(each.pattern, MASK);
    return rest;
  }
}

function matchesAny(text: string, encodings: Encoding[]): boolean {
  return encodings.some((each) => mayMatch(text, each) && text.search(each.pattern) >= 0);
}

function mayMatch(text: string, { fragments }: Encoding): boolean {
  return fragments.some((fragment) => text.includes(fragment));
}

/** Of even length, so that no part is short enough to match by chance. */
function partsOf(secret: string): string[] {
  const characters = Array.from(secret);
  const count = Math.ceil(characters.length / MAX_PART_LENGTH);
  const start = (part: number): number => Math.floor((part * characters.length) / count);
  return Array.from({ length: count }, (_, part) => characters.slice(start(part), start(part + 1)).join(''));
}
