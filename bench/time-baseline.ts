import { fileURLToPath } from 'node:url';
import { appFiles, validatorFiles } from './app.js';
import type { BenchProject } from './project.js';

const BASELINE = fileURLToPath(new URL('./baseline.js', import.meta.url));

/** Leaves the validators, and an untouched twin of the baseline's app in `app`, for the harness to check. */
export async function timeBaseline(project: BenchProject): Promise<{ wholeMs: number; commandsMs: number }> {
  project.write(validatorFiles());
  project.write(appFiles(), 'plain');
  project.write(appFiles(), 'app');
  const { ms, stdout } = await project.time([process.execPath, BASELINE, 'plain']);
  return { wholeMs: ms, commandsMs: Number(stdout) };
}
