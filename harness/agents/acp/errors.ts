import { RequestError } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { infrastructure, messageOf, type Abort } from '../../system/abort.js';
import { oneLine } from '../../system/text.js';
import { ProviderBusy } from '../provider-busy.js';

const AUTH_REQUIRED = RequestError.authRequired().code;

// The protocol has a code only for a missing login. Gemini CLI uses the HTTP status as one, and others quote it.
const LOGIN = /^40[13]\b|\b(status|code|error|http)\W{0,4}40[13]\b|unauthori[sz]ed|unauthenticated|api[ -]?key/i;
const QUOTA = /^402\b|\b(status|code|error|http)\W{0,4}402\b|quota|usage[ _]limit|credit balance/i;
const RATE_LIMIT = /^429\b|\b(status|code|error|http)\W{0,4}429\b|rate[ _]limit/i;
const OUTAGE = /^5\d\d\b|\b(status|code|error|http)\W{0,4}5\d\d\b|overloaded/i;

const detailsSchema = z.object({ details: z.string() });

export function describeError(error: unknown): string {
  if (error instanceof z.ZodError) return oneLine(`a response breaks the protocol: ${z.prettifyError(error)}`, 500);
  const details = error instanceof RequestError ? detailsSchema.safeParse(error.data).data?.details : undefined;
  return oneLine([messageOf(error), details].filter(Boolean).join(': '), 500);
}

/** Returns an abort if the error is the provider's. */
export function providerAbort(error: unknown): Abort | undefined {
  const code = error instanceof RequestError ? error.code : undefined;
  const reason = describeError(error);
  const says = (pattern: RegExp): boolean => pattern.test(reason) || pattern.test(String(code));
  if (says(QUOTA)) {
    return infrastructure(`The agent is out of quota: ${reason}`, 'Wait or raise the limit, then continue the run.');
  }
  if (says(RATE_LIMIT) || says(OUTAGE))
    return new ProviderBusy(says(OUTAGE) ? 'outage' : 'rate-limit', 'The agent', reason);
  if (code !== AUTH_REQUIRED && !says(LOGIN)) return undefined;
  return infrastructure(
    `The agent is not logged in: ${reason}`,
    'Set a valid API key, or log in with the agent itself. With "isolate" or an HCP file, only a key works.',
  );
}
