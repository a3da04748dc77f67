import type { Failure } from './stream.js';

/** Why a provider will not serve the agent. No repair can fix any of these, and waiting fixes the last two. */
export type Refusal = 'login' | 'quota' | 'rate-limit' | 'outage';

const BY_STATUS: Record<number, Refusal> = { 401: 'login', 402: 'quota', 403: 'login', 429: 'rate-limit' };

/** It often comes with the status of a rate limit, and lasts for hours. */
const QUOTA =
  /usage limit|hit your .{0,20}limit|credit balance|out of credits|quota exceeded|(exceeded|exhausted) your .{0,20}quota/i;

/** Codex and Cursor report errors only in words, as the others do when they have no login at all. */
const BY_WORDING: [Refusal, RegExp][] = [
  ['login', /\bstatus:? 40[13]\b|not logged in|authentication required|(log|sign) in again/i],
  ['login', /invalid api key|api key (is )?(invalid|not valid|missing)|missing environment variable/i],
  ['quota', /\bstatus:? 402\b/i],
  ['rate-limit', /\bstatus:? 429\b|too many requests|rate.limit|exhausted your .{0,20}capacity/i],
  ['outage', /\b(status|code|api error)\W{1,3}5\d\d\b|overloaded|high demand|at capacity|service unavailable/i],
];

export function refusalOf({ status = 0, message }: Failure): Refusal | undefined {
  const byStatus = status >= 500 ? 'outage' : BY_STATUS[status];
  if (byStatus !== 'login' && QUOTA.test(message))
    return /retry in [\d.]+m?s|per ?minute/i.test(message) ? 'rate-limit' : 'quota';
  return byStatus ?? BY_WORDING.find(([, wording]) => wording.test(message))?.[0];
}
