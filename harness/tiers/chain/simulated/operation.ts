import type { z } from 'zod';
import type { Sdk } from '../sdk.js';
import { demand, type Effect, type State } from './state.js';

export interface Scene {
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
  prepare(body: unknown): (scene: Scene) => Effect;
}

export function operation<Body>(
  name: string,
  schema: z.ZodType<Body>,
  apply: (body: Body, scene: Scene) => Effect,
): Operation {
  return {
    name,
    prepare(raw) {
      const body = schema.safeParse(raw);
      demand(body.success, 'NOT_SUPPORTED');
      return (scene) => apply(body.data, scene);
    },
  };
}
