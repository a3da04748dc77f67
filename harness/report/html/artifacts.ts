import type { ChangedFile } from '../../model/results.js';

/** A file of the run, as the page can show it. With neither `data` nor `text`, the page has only its path. */
export interface Attached {
  /** A `data:` address, for a picture. */
  data?: string;
  /** Of a short log. */
  text?: string;
  /** From the run directory. */
  relative: string;
}

/** What a run's page shows that is not in its event log. */
export interface RunArtifacts {
  /** By the path of the prompt's file. */
  prompts: Map<string, string>;
  /** What each commit changed. */
  diffs: Map<string, string>;
  /** From the seed to the latest commit. */
  change?: { files: ChangedFile[]; patch: string };
  /** By the path that the log has. */
  files: Map<string, Attached>;
  /** Its name, if the run is one trial of a matrix. */
  trial?: string;
  /** Whether a process has the run. */
  isAlive: boolean;
}

export interface View extends RunArtifacts {
  /** The size to which each text is cut. */
  maxTextBytes: number;
  /** Whether each check that passed has an entry. */
  listsPasses: boolean;
  newPictureId(): string;
}
