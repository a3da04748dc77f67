import { pathMatcher } from './parse/path-pattern.js';
import type { Review } from './schemas/boundaries.js';
import type { Spec } from './spec.js';
import { NOTES_FILE } from '../model/workspace-layout.js';

export interface DiffLine {
  text: string;
  isAdded: boolean;
}

export interface Change {
  file: string;
  kind: 'added' | 'changed' | 'deleted';
}

/** How an attempt's commit differs from the workspace that the agent was first given. */
export interface Changes {
  baseCommit: string;
  files: Change[];
  /** The digest of each protected file as it was committed. */
  digests: Record<string, string>;
  /** The earlier text of the files of which only a part is protected. */
  before: Record<string, string | undefined>;
  /** The lines of each changed file that a review looks at. */
  lines: Map<string, DiffLine[]>;
  /** The project already has every increment and nothing has changed, so there is nothing to review. */
  isDelivered: boolean;
}

/** The agent is told to write its notes, so they are always allowed. */
export function allowedMatcher({ allowedPaths }: Spec): (file: string) => boolean {
  return allowedPaths.length > 0 ? pathMatcher([...allowedPaths, NOTES_FILE]) : () => true;
}

/** Notes that merely mention a pattern must neither pass a review nor fail it. */
export function reviewedMatcher({ paths }: Review): (file: string) => boolean {
  const isListed = pathMatcher(paths);
  return (file) => paths.includes(file) || (file !== NOTES_FILE && (paths.length === 0 || isListed(file)));
}

/** `package.json#scripts.test` protects one key of a JSON file. */
export function splitProtected(entry: string): { file: string; key: string | undefined } {
  const [, file = entry, key] = /^(.+\.jsonc?)#(.+)$/.exec(entry) ?? [];
  return { file, key };
}
