import { availableParallelism } from 'node:os';
import type { Smoke } from '../spec/schemas/smoke.js';

/** Each has a Chromium, and all share one server. */
const MAX_WORKERS = 3;
/** A worker takes as long to start as this many visits. */
const VISITS_FOR_A_WORKER = 4;

/** How many of Playwright's workers should share this many visits. */
export function workersFor(visits: number, { workers }: Smoke): number {
  const worthwhile = Math.min(Math.floor(visits / VISITS_FOR_A_WORKER), availableParallelism(), MAX_WORKERS);
  return Math.max(1, Math.min(workers ?? worthwhile, visits));
}
