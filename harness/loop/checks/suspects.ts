import path from 'node:path';
import type { AtStop } from '../../job/job.js';
import type { Spec } from '../../spec/spec.js';
import { routeId } from '../../tiers/routes/checks.js';
import type { Site } from '../../tiers/tier.js';

/** Each is traced, so more would cost a stop that passes too much. */
const MAX_TOUCHED = 3;

/** Puts first what failed last, then the routes that the changed files are likeliest to have touched. */
export function failingEarly(spec: Spec, workspace: string, atStop: AtStop): Pick<Site, 'suspects' | 'stopsAt'> {
  const { failedLast, changed, stopsAt } = atStop;
  if (!stopsAt) return {};
  const files = changed.map((file) => path.relative(workspace, file));
  const routes = spec.smoke?.routes ?? [];
  const touched = routesNamedBy(files, routes).map((route) => routeId(route, 'status'));
  return { suspects: [...failedLast, ...touched], stopsAt: (id) => stopsAt === 'any' || failedLast.includes(id) };
}

/** For each file, the one route that shares the most words with its path. This guess decides no verdict. */
export function routesNamedBy<Route extends { name: string; path: string }>(files: string[], routes: Route[]): Route[] {
  const named = files.flatMap((file) => {
    const words = wordsOf(file);
    const scores = routes.map(
      (route) => wordsOf(`${route.name} ${route.path}`).filter((word) => words.includes(word)).length,
    );
    const best = Math.max(1, ...scores);
    const likeliest = routes.filter((_, index) => scores[index] === best);
    return likeliest.length === 1 ? likeliest : [];
  });
  return [...new Set(named)].slice(0, MAX_TOUCHED);
}

function wordsOf(text: string): string[] {
  const words = text.match(/\p{Lu}?\p{Ll}+|\p{L}+|\d+/gu) ?? [];
  return [...new Set(words.map((word) => word.toLowerCase()))];
}
