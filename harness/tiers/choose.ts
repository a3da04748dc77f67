import type { Check, Cost } from '../model/check.js';

/** The checks with these ids and what they need, in the order of `checks`, less all that would cost too much. */
export function choose(checks: Check[], ids: string[], allowed: Cost[]): Check[] {
  const affordable = withinCost(checks, allowed);
  const wanted = new Set(ids);
  const chosen: Check[] = [];
  // A check needs only earlier ones, so one pass from the end finds them all.
  for (const check of affordable.toReversed()) {
    if (!wanted.has(check.id) && !(check.prepares && chosen.length > 0)) continue;
    chosen.push(check);
    for (const id of check.needs ?? []) wanted.add(id);
  }
  return chosen.toReversed();
}

/** Leaves out the checks that `isLeftOut` accepts, and those that need one of them. */
export function withoutDependants(checks: Check[], isLeftOut: (check: Check) => boolean): Check[] {
  const leftOut = new Set<string>();
  for (const check of checks) if (isLeftOut(check) || check.needs?.some((id) => leftOut.has(id))) leftOut.add(check.id);
  return checks.filter(({ id }) => !leftOut.has(id));
}

/** Brings forward the items that have one of these checks, in their order. The others keep theirs. */
export function suspectsFirst<Item>(items: Item[], idsOf: (item: Item) => string[], suspects: string[] = []): Item[] {
  const ids = items.map(idsOf);
  const likely = suspects.flatMap((id) => items.filter((_, index) => ids[index]!.includes(id)));
  return [...new Set([...likely, ...items])];
}

/** A check that costs a model stays: without one, its recording is replayed. */
function withinCost(checks: Check[], allowed: Cost[]): Check[] {
  if (allowed.includes('funds')) return checks;
  const unprepared = checks.findIndex(({ cost, prepares }) => cost === 'funds' && prepares);
  return withoutDependants(unprepared < 0 ? checks : checks.slice(0, unprepared), ({ cost }) => cost === 'funds');
}
