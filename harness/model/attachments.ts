import type { Attachment } from './check.js';

/** Whether a file may leave the run directory. A trace holds cookies and all that was typed, and no picture is masked. */
export function isShareable({ name, showsSecret }: Attachment): boolean {
  return name !== 'trace' && !showsSecret;
}
