import { checkId, FREE, holds, idsOf, isFinalCheck, type Check, type Outcome } from '../../model/check.js';
import type { Validation } from '../../model/results.js';
import { choose, withoutDependants } from '../../tiers/choose.js';

/** The checks that can be run again and again: they need no judge, and spend nothing. */
export function freeChecks(checks: Check[]): Check[] {
  const affordable = choose(checks, idsOf(checks), FREE);
  return withoutDependants(affordable, (check) => check.cost === 'model' || isFinalCheck(check));
}

/** Those that another tree can be given with no judge: of the assertions, the free ones whose recording has just passed. */
export function repeatableChecks(checks: Check[], { semantic }: Validation): Check[] {
  const recorded = (semantic?.assertions ?? [])
    .filter(({ passed, by, recording }) => passed && (by === 'replay' || (recording && recording.state !== 'not-kept')))
    .map(({ id }) => checkId('semantic', id));
  const needsMore = ({ id, tier, cost }: Check): boolean =>
    tier === 'semantic' && (cost === 'funds' || !recorded.includes(id));
  return withoutDependants(
    checks,
    (check) => needsMore(check) || isFinalCheck(check) || isOnExternalServer(check, checks),
  );
}

function isOnExternalServer({ tier, isExternal }: Check, checks: Check[]): boolean {
  return isExternal ?? (tier === 'semantic' && checks.some((each) => each.isExternal));
}

/** What a command has built stays in its tree, so it need not run again for the sake of a later check. */
export function afterCommands(checks: Check[], earlier: Outcome[]): Check[] {
  const passed = new Set(idsOf(earlier.filter(holds)));
  const done = new Set(idsOf(checks.filter(({ id, tier }) => tier === 'commands' && passed.has(id))));
  return checks.map((check) => ({
    ...check,
    prepares: done.has(check.id) ? undefined : check.prepares,
    needs: check.needs?.filter((id) => !done.has(id)),
  }));
}
