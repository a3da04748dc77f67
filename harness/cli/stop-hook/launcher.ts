import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { shellWord } from '../../system/text.js';

/** In the user's home, for a project that has no harness of its own. */
const OWN_LAUNCHER = '.local/share/vitest-harness/harness';

/**
 * Finds the harness at or above the agent's folder, or else in a worktree's main checkout. `npx` would ask a registry
 * for a stranger's package. It always exits with 0, since Gemini takes most other statuses for a denial.
 */
const SCRIPT = [
  `h=~/${OWN_LAUNCHER}`,
  'for d in "$(pwd)" "$(git rev-parse --path-format=absolute --git-common-dir 2>/dev/null)"',
  'do while [ "$d" != "${d%/*}" ]',
  'do [ -x "$d/node_modules/.bin/harness" ] && h=$d/node_modules/.bin/harness && break 2',
  'd=${d%/*}; done; done',
  '"$h" "$@" || echo "{\\"systemMessage\\":\\"harness: vitest-harness is not installed here or did not run, so this work is unchecked.\\"}"',
].join('; ');

/** A shell line for settings that a team shares, so it names no path of this machine. */
export function launcherLine(args: string): string {
  return `sh -c ${shellWord(SCRIPT)} harness ${args}`;
}

export function writeOwnLauncher(program: string[]): string {
  const file = path.join(homedir(), OWN_LAUNCHER);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, `#!/bin/sh\nexec ${program.map(shellWord).join(' ')} "$@"\n`, { mode: 0o755 });
  return file;
}
