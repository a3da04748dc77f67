export interface HarnessOptions {
  /** The folder of the specs, from Vitest's root. Default: `specs`. */
  specs?: string;
  /** What happens to a spec that may cost money when no filter names it. Default: skipped, but a failure under `CI`. */
  paid?: 'run' | 'skip';
  /** How many specs run at once. Default: 1. */
  parallel?: number;
}
