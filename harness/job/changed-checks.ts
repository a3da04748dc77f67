// A branch is judged by checks that its author could edit. It may add to them; any other change needs a person.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'yaml';
import { RECIPE_FOLDER } from '../model/workspace-layout.js';
import { loadJourneys } from '../spec/resources/journeys.js';
import { recordingFiles } from '../spec/resources/recordings.js';
import type { Spec } from '../spec/spec.js';
import { withheldMatcher } from '../spec/withheld.js';
import type { Environment } from '../system/environment.js';
import { bestEffort } from '../system/errors.js';
import type { Branch } from '../workspace/branch.js';
import { splitPaths, usersGit } from '../workspace/git.js';
import { filesAt, filesIn } from './discovery/project-files.js';

/** One more entry in any of these can only make the verdict stricter. */
const LISTS_OF_CHECKS = ['routes', 'requests', 'assertions', 'commands', 'requiredFiles', 'forbiddenFiles'];
/** But a route stands in for its page's other checks, so with one of these it could excuse a page that broke. */
const EXCUSES = ['ignoreErrors', 'status', 'redirectsTo', 'download'];

/** The files of the spec and its recordings in which the branch changes or removes what its base had. */
export async function changedChecks(spec: Spec, branch: Branch, env: Environment): Promise<string[]> {
  const git = usersGit(spec.root, env);
  const trees = [branch.mergeBase, ...(branch.ref ? [branch.head] : [])];
  const differing = splitPaths(await git(['diff', '-z', '--name-only', '--no-renames', '--relative', ...trees, '--']));
  const isWithheld = withheldMatcher(spec);
  const isCheck = (file: string): boolean =>
    isWithheld(file) || (file.startsWith(`${RECIPE_FOLDER}/`) && !file.endsWith('.md'));
  if (!differing.some(isCheck)) return [];

  const base = await filesAt(git, branch.mergeBase);
  const now = await (branch.ref ? filesAt(git, branch.head) : filesIn(spec.root));
  const changed: string[] = [];
  for (const file of differing.filter(isCheck)) {
    const isHarmless = base.files.includes(file)
      ? now.files.includes(file) && onlyAddsChecks(file, await base.read(file), await now.read(file))
      : !takesPlaceOfAnother(file, spec, base.files);
    if (!isHarmless) changed.push(file);
  }
  return changed;
}

/** A first spec replaces the discovered checks, and an assertion's new recording replaces its old one. */
function takesPlaceOfAnother(added: string, spec: Spec, filesOfBase: string[]): boolean {
  const relative = (file: string): string => path.relative(spec.root, file);
  const assertions = [...(spec.contract?.assertions ?? []), ...loadJourneys(spec, []).journeys];
  const recordings = assertions.map((each) => Object.values(recordingFiles(spec, each)).map(relative));
  const others = recordings.find((files) => files.includes(added)) ?? [];
  return added === relative(spec.file) || others.some((file) => filesOfBase.includes(file));
}

export function onlyAddsChecks(file: string, before: string, after: string): boolean {
  if (!/\.(json|ya?ml)$/i.test(file)) return false;
  return bestEffort(() => isKeptIn(parse(before.trim()), parse(after.trim()))) ?? false;
}

function isKeptIn(before: Record<string, unknown>, after: Record<string, unknown>): boolean {
  return Object.keys({ ...before, ...after }).every((key) => {
    const [old = [], now] = [before[key], after[key]];
    if (!LISTS_OF_CHECKS.includes(key) || !Array.isArray(old) || !Array.isArray(now))
      return isDeepStrictEqual(before[key], now);
    const excuses = (entry: object): boolean =>
      key === 'routes' && EXCUSES.some((excuse) => Object.hasOwn(entry ?? {}, excuse));
    return notIn(now, old).length === 0 && !notIn(old, now).some(excuses);
  });
}

function notIn(list: object[], entries: object[]): object[] {
  return entries.filter((entry) => !list.some((each) => isDeepStrictEqual(each, entry)));
}
