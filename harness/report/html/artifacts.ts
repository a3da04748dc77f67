/** A file of the run, as the page can show it. */
export interface Attached {
  /** A `data:` address, unless the file is too large or of a kind that is not embedded. */
  data?: string;
  /** From the run directory. */
  relative: string;
}

/** What a run's page shows that is not in its event log. */
export interface RunArtifacts {
  /** By the path of the prompt's file. */
  prompts: Map<string, string>;
  /** What each commit changed. */
  diffs: Map<string, string>;
  /** By the path that the log has. */
  files: Map<string, Attached>;
}
