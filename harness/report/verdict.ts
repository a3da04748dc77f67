import type { Outcome } from '../model/check.js';
import type { Ending } from '../store/events.js';
import type { Report } from './report.js';

/** How a spec ended, for whoever asked for it. There is no report if no run directory was made. */
export interface Verdict {
  ending: Ending;
  outcomes: Outcome[];
  report?: Report;
  /** The next command to run. */
  next?: string;
  /** Those of the report's that only an earlier cycle gave. */
  oldWarnings?: string[];
}

/** A run's live state, for the terminal and `status.json`. */
export interface Progress {
  /** `note` is worth a line of its own; the other two replace what was shown before. */
  kind: 'phase' | 'activity' | 'note';
  text: string;
  attempt: number;
  maxAttempts: number;
}

export function endedEarly(kind: Ending['kind'], message: string): Verdict {
  return { ending: { kind, message }, outcomes: [] };
}
