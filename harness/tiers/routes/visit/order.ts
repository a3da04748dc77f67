// What the harness and the routes' workers send each other.
import type { Picture } from '../../../browser/picture.js';
import type { App } from '../../../browser/runner/job.js';
import type { Route, Smoke } from '../../../spec/schemas/smoke.js';
import type { Visit } from '../checks.js';

export type ServedApp = App & { smoke: Smoke };

export interface VisitOrder {
  /** Names one pass over one tree. A page that has cached another's scripts is not used for it. */
  pass: string;
  app: ServedApp;
  route: Route;
  onPhone: boolean;
  /** Where the trace goes, if the visit fails. Without it, none is taken. */
  traceFile?: string;
  /** Whether to send "quiet" once the page has nothing more to ask of the server, so that the next visit can start. */
  tellsWhenQuiet: boolean;
}

export interface VisitAnswer extends Visit {
  /** An empty page would pass the phone check. */
  hasRendered?: boolean;
  picture?: Picture;
  /** Of a failure. */
  screenshot?: Picture;
}
