import type { z } from 'zod';
import type { Sdk } from '../sdk.js';
import { ensure, type Effect, type State } from './state.js';

export interface OperationContext {
  sdk: Sdk;
  state: State;
  payer: string;
  at: bigint;
  /** The balance once this transaction's fee is paid. */
  spendable(account: string, token?: string): bigint;
  requireSignature(key: string): void;
}

export interface Operation {
  /** As the mirror calls it. */
  name: string;
  /** Reads the body. The result makes every check before its first change, so a failure leaves nothing behind. */
  prepare(body: unknown): (context: OperationContext) => Effect;
}

export function operation<Body>(
  name: string,
  schema: z.ZodType<Body>,
  apply: (body: Body, context: OperationContext) => Effect,
): Operation {
  return {
    name,
    prepare(raw) {
      const body = schema.safeParse(raw);
      ensure(body.success, 'NOT_SUPPORTED');
      return (context) => apply(body.data, context);
    },
  };
}
