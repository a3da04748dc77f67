import { checkId, hiddenFields, type Defect } from '../../model/check.js';
import { reviewedMatcher, type DiffLine } from '../../spec/changes.js';
import type { Review } from '../../spec/schemas/boundaries.js';
import type { Spec } from '../../spec/spec.js';
import { firstLines } from '../../system/text.js';
import { withinLimit } from './secret-scan.js';
import { NO_BASE_COMMIT, type StaticCheck } from './static-check.js';

interface Match {
  offset: number;
  line: number;
  /** Whether any line of it is new. */
  isAdded: boolean;
}

type Search = (pattern: string) => { file: string; matches: Match[] }[];

export function reviewChecks(spec: Spec): StaticCheck[] {
  return spec.review.map((review) => ({
    id: checkId('review', review.name),
    description: describe(review),
    source: review.source,
    ...hiddenFields(review),
    readsChange: true,
    inspect(_tree, changes): Defect | undefined {
      if (!changes) return NO_BASE_COMMIT;
      if (changes.isDelivered) return undefined;
      const isReviewed = reviewedMatcher(review);
      const files = [...changes.lines].filter(([file]) => isReviewed(file));
      const search: Search = (pattern) =>
        files.map(([file, lines]) => ({ file, matches: withinLimit(review, file, () => matchesIn(lines, pattern)) }));
      const faults = [
        ...review.mustContain.flatMap((pattern) =>
          addedPlaces(search, pattern).length > 0 ? [] : [`No added line matches /${pattern}/.`],
        ),
        ...review.mustNotContain.flatMap((pattern) =>
          addedPlaces(search, pattern).map((place) => `${place}: an added line matches /${pattern}/.`),
        ),
        ...review.order.slice(1).flatMap((later, index) => outOfOrder(search, review.order[index]!, later)),
      ];
      if (faults.length === 0) return undefined;
      return { message: `The change does not pass the review "${review.name}".`, details: firstLines(faults, 20) };
    },
  }));
}

function describe({ paths, mustContain, mustNotContain, order }: Review): string {
  const rules = [
    ...mustContain.map((pattern) => `an added line matches /${pattern}/`),
    ...mustNotContain.map((pattern) => `no added line matches /${pattern}/`),
    ...(order.length > 0 ? [`a changed file has ${order.map((pattern) => `/${pattern}/`).join(' before ')}`] : []),
  ];
  return `In the change${paths.length > 0 ? ` to ${paths.join(', ')}` : ''}, ${rules.join(', and ')}.`;
}

function matchesIn(lines: DiffLine[], pattern: string): Match[] {
  const text = lines.map((line) => line.text).join('\n');
  let [index, nextLineAt] = [-1, 0];
  return [...text.matchAll(new RegExp(pattern, 'gm'))].map(({ 0: found, index: offset }) => {
    while (nextLineAt <= offset && index + 1 < lines.length) nextLineAt += lines[++index]!.text.length + 1;
    const spanned = lines.slice(index, index + found.replace(/\n$/, '').split('\n').length);
    return { offset, line: index + 1, isAdded: spanned.some(({ isAdded }) => isAdded) };
  });
}

function addedPlaces(search: Search, pattern: string): string[] {
  return search(pattern).flatMap(({ file, matches }) =>
    matches.filter(({ isAdded }) => isAdded).map(({ line }) => `${file}:${line}`),
  );
}

/** Old lines count here: a new call may rely on a guard that was already there, and a guard may have been removed. */
function outOfOrder(search: Search, earlier: string, later: string): string[] {
  const guards = new Map(search(earlier).map(({ file, matches }) => [file, matches[0]?.offset ?? Infinity]));
  const uses = search(later).flatMap(({ file, matches: [first] }) => (first ? [{ file, ...first }] : []));
  if (uses.length === 0) return [`No changed file matches /${later}/, which must follow /${earlier}/.`];
  return uses
    .filter(({ file, offset }) => guards.get(file)! >= offset)
    .map(({ file, line }) => `${file}:${line}: /${later}/ has no /${earlier}/ before it.`);
}
