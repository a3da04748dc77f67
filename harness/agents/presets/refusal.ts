import type { Failure } from './stream.js';

/** Why a provider will not serve the agent. No repair can fix either. */
export type Refusal = 'login' | 'quota';

const BY_STATUS: Record<number, Refusal> = { 401: 'login', 402: 'quota', 403: 'login', 429: 'quota' };

/** Codex and Cursor report errors only in words, as the others do when they have no login at all. */
const BY_WORDING: [Refusal, RegExp][] = [
  ['login', /\bstatus:? 40[13]\b|not logged in|authentication required|(log|sign) in again/i],
  ['login', /invalid api key|api key (is )?(invalid|not valid|missing)|missing environment variable/i],
  ['quota', /\bstatus:? (402|429)\b|too many requests|usage limit|credit balance|out of credits/i],
  ['quota', /quota exceeded|(exceeded|exhausted) your .{0,20}(quota|capacity)/i],
];

export function refusalOf({ status, message }: Failure): Refusal | undefined {
  return BY_STATUS[status ?? 0] ?? BY_WORDING.find(([, wording]) => wording.test(message))?.[0];
}
