import type { z } from 'zod';
import type { Sdk } from '../sdk.js';
import { ensure, type Account, type Effect, type State } from './state.js';

export interface OperationContext {
  sdk: Sdk;
  state: State;
  payer: string;
  at: bigint;
  /** The balance once this transaction's fee is paid. */
  spendable(account: string, token?: string): bigint;
  requireSignature(key: string | undefined): void;
  recipient(name: string): Account;
}

export interface Operation<Body = never> {
  /** As the mirror calls it. */
  name: string;
  /** Reads a body that came over gRPC. */
  prepare(body: unknown): (context: OperationContext) => Effect;
  /** The caller undoes what it changed if it throws. */
  apply(body: Body, context: OperationContext): Effect;
}

export function operation<Body>(
  name: string,
  schema: z.ZodType<Body>,
  apply: Operation<Body>['apply'],
): Operation<Body> {
  return {
    name,
    apply,
    prepare(raw) {
      const body = schema.safeParse(raw);
      ensure(body.success, 'NOT_SUPPORTED');
      return (context) => apply(body.data, context);
    },
  };
}
