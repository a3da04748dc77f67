import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { messageOf } from '../../../../system/abort.js';
import type { Ledger } from '../ledger.js';
import { notSimulated, NotSimulated } from '../state.js';
import { CODES, refuseIf, RpcError } from './errors.js';
import { relayMethods, type Method } from './methods.js';

const POLL_MS = 20;
const MAX_BATCH = 100;
const NOT_IN_BATCH = /^(debug_trace|eth_\w*Filter)/;
/** What Hedera's relay serves besides our methods. Clients also try methods that neither has. */
const NOT_SIMULATED =
  /^(debug_|web3_sha3|eth_(getBlockReceipts|getBlockTransactionCount|getTransactionByBlock|getUncle|newBlockFilter|hashrate|mining))/;
/** Hedera's relay gives 400 for an unknown method too. viem tries one before it sends, and that is no fault to report. */
const HTTP_STATUS: Record<number, number> = { [CODES.reverted]: 200, [CODES.noSuchMethod]: 200, [CODES.internal]: 500 };

const requestSchema = z.object({
  id: z.union([z.string(), z.number()]).nullish(),
  method: z.string(),
  params: z.array(z.unknown()).nullish(),
});

interface Reply {
  jsonrpc: '2.0';
  id: string | number | null;
  result?: unknown;
  error?: { code: number; message: string; data?: string };
}

/** The JSON-RPC relay, through which wallets and Ethereum's tools reach the ledger. */
export class Relay {
  readonly #methods: Map<string, Method>;

  constructor(private readonly ledger: Ledger) {
    this.#methods = new Map(Object.entries(relayMethods(ledger)));
  }

  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await json(request).catch(() => undefined);
    const reply = Array.isArray(body)
      ? await Promise.all(body.map((each) => this.#reply(each, body.length)))
      : await this.#reply(body);
    const error = Array.isArray(reply) ? undefined : reply.error;
    response.writeHead(error ? (HTTP_STATUS[error.code] ?? 400) : 200, { 'content-type': 'application/json' });
    response.end(JSON.stringify(reply));
  }

  async #reply(raw: unknown, batchLength = 0): Promise<Reply> {
    const { ledger } = this;
    const { data: request } = requestSchema.safeParse(raw);
    const envelope = { jsonrpc: '2.0', id: request?.id ?? null } as const;
    try {
      if (!request)
        throw new RpcError(
          raw === undefined ? CODES.unparsable : CODES.invalidRequest,
          'This is not a JSON-RPC request',
        );
      refuseIf(
        batchLength > MAX_BATCH,
        CODES.batchTooLong,
        `Batch request amount ${batchLength} exceeds max ${MAX_BATCH}`,
      );
      const isBarred = batchLength > 0 && NOT_IN_BATCH.test(request.method);
      refuseIf(isBarred, CODES.notInBatch, `Method ${request.method} is not permitted as part of batch requests`);
      if (NOT_SIMULATED.test(request.method)) notSimulated(`The relay's method ${request.method}`);
      const method = this.#methods.get(request.method);
      if (!method) throw new RpcError(CODES.noSuchMethod, `The method ${request.method} does not exist`);
      const result = await ledger.exclusively(() => method(request.params ?? []));
      if (request.method === 'eth_sendRawTransaction') await this.#awaitMirror();
      return { ...envelope, result };
    } catch (error) {
      if (error instanceof NotSimulated) ledger.state.unsimulated.push(error.message);
      const otherwise = error instanceof NotSimulated ? CODES.refused : CODES.internal;
      const { code, data } = error instanceof RpcError ? error : { code: otherwise, data: undefined };
      return { ...envelope, error: { code, message: messageOf(error), data } };
    }
  }

  /** A client then finds its receipt at the first try, and does not sleep through its polling interval. */
  async #awaitMirror(): Promise<void> {
    const { at } = this.ledger.state.entries.at(-1)!;
    while (this.ledger.latestBlock.to < at) await sleep(POLL_MS);
  }
}
