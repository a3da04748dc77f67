import { fileURLToPath } from 'node:url';
import type { PlaywrightJob } from '../../browser/runner/job.js';
import type { PlaywrightReport } from '../../browser/runner/report.js';
import { NO_COMPILER, PlaywrightRun, type RunOptions } from '../../browser/runner/run.js';
import type { Environment } from '../../system/environment.js';
import { workspaceVariables } from './imports/environment.js';
import type { ScannedSpec } from './index.js';

const USER_TEST = fileURLToPath(new URL('../users/user-test.js', import.meta.url));

interface FileOptions extends RunOptions {
  spec: ScannedSpec;
  signal: AbortSignal;
  /** Absent while the tests are only listed. */
  workspace?: string;
  /** Whether Node can load the files as they are. */
  isPlain?: boolean;
}

/** Runs the user's files or recordings. A run that was cut short has no tests, since a later error may be missing. */
export async function runTestFiles<Result>(
  job: PlaywrightJob,
  options: FileOptions,
  read: (report: PlaywrightReport) => Result | Promise<Result>,
): Promise<Result> {
  const { spec, workspace, isPlain, confinedTo } = options;
  // A listing takes the files' own Playwright, which shows whether it is a second copy.
  const imports = { ...spec.imports, playwrightTest: workspace && USER_TEST };
  const variables = (scratch: string): Environment =>
    isPlain ? { ...NO_COMPILER, HARNESS_APP_DIR: workspace } : workspaceVariables(imports, workspace, scratch);
  const usersFiles = { cwd: confinedTo ? workspace : spec.root, variables };
  const timeoutMs = Math.min(spec.tests.timeoutMs, 2 ** 30);
  const run = new PlaywrightRun({ ...job, timeoutMs }, { ...options, usersFiles });
  try {
    const report = await run.report(options.signal, timeoutMs);
    options.signal.throwIfAborted();
    return await read(report.isComplete ? report : { ...report, tests: [] });
  } finally {
    await run.close();
  }
}
