import { setTimeout as sleep } from 'node:timers/promises';
import { isInteger, parse } from 'lossless-json';
import { z } from 'zod';
import { infrastructure, messageOf, type Abort } from '../../system/abort.js';
import { duration } from '../../system/text.js';
import { accountSchema, blocksSchema, pageSchema, type MirrorAccount } from './mirror-schemas.js';
import { nanosOf } from './units.js';

const API = '/api/v1';
const REQUEST_TIMEOUT_MS = 15_000;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
const REMEDY = 'Check the network, or raise "chainValidation.mirrorTimeoutMs".';

export interface MirrorReply {
  status: number;
  text: string;
}

function exactNumber(digits: string): number | bigint {
  return isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits);
}

/** A mirror node's REST API. Whatever it cannot answer within `timeoutMs` is an infrastructure abort. */
export class Mirror {
  constructor(
    readonly url: string,
    private readonly timeoutMs: number,
    private readonly signal: AbortSignal = new AbortController().signal,
  ) {}

  /** Waits out rate limits, server errors and lost connections. `route` is what follows /api/v1. */
  async request(route: string): Promise<MirrorReply> {
    let lastError = '';
    return this.#poll(
      async () => {
        try {
          const timeout = AbortSignal.timeout(Math.min(REQUEST_TIMEOUT_MS, this.timeoutMs));
          const response = await fetch(this.url + API + route, { signal: AbortSignal.any([this.signal, timeout]) });
          const reply = { status: response.status, text: await response.text() };
          if (reply.status !== 429 && reply.status < 500) return reply;
          lastError = `HTTP ${reply.status}`;
          const retryAfterMs = Number(response.headers.get('retry-after')) * 1000 || 0;
          await sleep(Math.min(retryAfterMs, this.timeoutMs), undefined, { signal: this.signal });
        } catch (error) {
          lastError = messageOf((error as Error).cause ?? error);
        }
        return undefined;
      },
      () => `cannot be reached (${lastError})`,
    );
  }

  /** Returns undefined for a 404. */
  async get<Value>(route: string, schema: z.ZodType<Value>): Promise<Value | undefined> {
    const { status, text } = await this.request(route);
    if (status === 404) return undefined;
    try {
      if (status !== 200) throw new Error(`HTTP ${status}: ${text.slice(0, 300)}`);
      return schema.parse(parse(text, null, exactNumber));
    } catch (error) {
      throw this.#unexpected(route, messageOf(error));
    }
  }

  /** The rows under `field`, of every page. */
  async rows<Row>(route: string, field: string, schema: z.ZodType<Row>): Promise<Row[]> {
    const rows: Row[] = [];
    for (let next: string | undefined = route; next !== undefined;) {
      const asked: string = next;
      const page = await this.until(`an answer to ${asked}`, () => this.get(asked, pageSchema));
      const parsed = z.array(schema).safeParse(page[field]);
      if (!parsed.success) throw this.#unexpected(asked, z.prettifyError(parsed.error));
      rows.push(...parsed.data);
      next = page.links?.next?.slice(API.length) || undefined;
    }
    return rows;
  }

  /** By id or EVM address. Returns undefined for one that was deleted, or is not there yet. */
  async account(name: string): Promise<MirrorAccount | undefined> {
    const account = await this.get(`/accounts/${name}?transactions=false`, accountSchema);
    return account?.deleted ? undefined : account;
  }

  /** The consensus time up to which the mirror knows everything. */
  async latestBlockTime(): Promise<bigint> {
    const reply = await this.get('/blocks?limit=1&order=desc', blocksSchema);
    return nanosOf(reply?.blocks[0]?.timestamp.to ?? '0');
  }

  until<Value>(awaited: string, look: () => Promise<Value | undefined>): Promise<Value> {
    return this.#poll(look, () => `did not show ${awaited} within ${duration(this.timeoutMs)}`);
  }

  async #poll<Value>(look: () => Promise<Value | undefined>, failure: () => string): Promise<Value> {
    const deadline = performance.now() + this.timeoutMs;
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(1.5 * pause, LONGEST_PAUSE_MS)) {
      const value = await look();
      this.signal.throwIfAborted();
      if (value !== undefined) return value;
      if (performance.now() > deadline) throw infrastructure(`The mirror node at ${this.url} ${failure()}.`, REMEDY);
      await sleep(pause);
    }
  }

  #unexpected(route: string, details: string): Abort {
    const cause = `${this.url} did not answer ${API}${route} as a mirror node does.`;
    return infrastructure(cause, "Check the mirror node's address and version.", details);
  }
}
