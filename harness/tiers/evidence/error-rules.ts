import type { ErrorRules } from '../../browser/observer/errors.js';
import type { TierContext } from '../tier.js';

/** Which errors in the browser are the app's, for every check alike. */
export function errorRulesOf({ spec, services }: TierContext, appUrl: string): ErrorRules {
  const ownPorts = [new URL(appUrl).port, ...(services?.ports ?? []).map(String)];
  return { ownPorts, ignoreErrors: spec.smoke?.ignoreErrors };
}
