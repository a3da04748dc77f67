import type { z } from 'zod';
import type { Sdk } from '../sdk.js';
import { notSimulated, type Account, type Effect, type State } from './state.js';

export interface OperationContext {
  sdk: Sdk;
  state: State;
  /** It also spends the allowances. */
  payer: string;
  at: bigint;
  /** The balance once this transaction's fee is paid. */
  spendable(account: string, token?: string): bigint;
  requireSignature(key: string | undefined): void;
  recipient(name: string): Account;
}

export interface Operation<Body = unknown> {
  /** As the mirror calls it. */
  name: string;
  /** Reads a body that came over gRPC. */
  read(raw: unknown): Body;
  /** In dollars, whether or not it succeeds. */
  price(body: Body): number;
  /** The caller undoes what it changed if it throws. */
  apply(body: Body, context: OperationContext): Effect;
}

export function operation<Body>(
  name: string,
  schema: z.ZodType<Body>,
  price: Operation<Body>['price'],
  apply: Operation<Body>['apply'],
): Operation<Body> {
  return { name, price, apply, read: (raw) => readSupported(name, schema, raw) };
}

/** The schemas admit only what the ledger supports. */
export function readSupported<Body>(name: string, schema: z.ZodType<Body>, raw: unknown): Body {
  const { data, error } = schema.safeParse(raw);
  return error ? notSimulated(`${name} with this ${error.issues[0]?.path.join('.')}`) : data;
}
