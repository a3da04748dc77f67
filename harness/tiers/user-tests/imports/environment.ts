import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../../system/environment.js';
import { REDIRECTS_VARIABLE, type Redirects } from './redirect.js';

/** The variables that point a runner's tests at the workspace. Without one, the tests are only listed. */
export function workspaceVariables(imports: Redirects, workspace: string | undefined, scratch: string): Environment {
  const file = path.join(scratch, 'redirects.json');
  writeFileSync(file, JSON.stringify({ ...imports, workspace } satisfies Redirects));
  return { [REDIRECTS_VARIABLE]: file, HARNESS_APP_DIR: workspace ?? scratch };
}
