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
}

/** `package.json#scripts.test` protects one key of a JSON file. */
export function splitProtected(entry: string): { file: string; key: string | undefined } {
  const [, file = entry, key] = /^(.+\.jsonc?)#(.+)$/.exec(entry) ?? [];
  return { file, key };
}
