import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { isOn } from '../job/env-options.js';
import { readMatrix, storedSummary, SUMMARY_PAGE, writeSummary } from '../job/matrix-directory.js';
import { writeHtmlReport } from '../loop/html-report.js';
import { HTML_FILE } from '../report/cross-run-logs.js';
import { findRun, openRun } from '../store/find-run.js';
import { secretValues } from '../system/environment.js';
import { spawnDetached } from '../system/exec.js';
import { Redactor } from '../system/redactor.js';
import { usageError } from '../system/abort.js';
import type { Flags, report } from './commands.js';

export async function reportCommand(run: string, { bundle, open }: Flags<typeof report>): Promise<number> {
  if (bundle !== undefined && !/\.zip$/i.test(bundle)) throw usageError('--bundle takes the name of a .zip file.');
  const directory = findRun(run);
  const page = await pageOf(directory);
  if (bundle) {
    await (await import('../operations/bundle.js')).writeBundle(directory, bundle);
    console.log(bundle);
    return 0;
  }
  console.log(page);
  if (!open || isOn(process.env.CI)) return 0;
  const opener = process.env.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  const browser = spawnDetached([opener, page], { env: process.env, stdio: ['ignore', 'ignore', 'ignore'] });
  if (!browser.pid) console.error(`${opener} could not be started. Open that file in a browser.`);
  browser.unref();
  return 0;
}

async function pageOf(directory: string): Promise<string> {
  const matrix = readMatrix(directory);
  if (matrix) writeSummary(directory, storedSummary(directory, matrix));
  // The merge of shards has its summary, and no trial.
  if (existsSync(path.join(directory, SUMMARY_PAGE))) return path.join(directory, SUMMARY_PAGE);
  const { state } = openRun(directory);
  const written = path.join(directory, HTML_FILE);
  // The run knew more secrets to mask than we do now.
  if (state.finished && existsSync(written) && statSync(written).mtimeMs >= Date.parse(state.finished.at))
    return written;
  const redactor = new Redactor();
  redactor.add(secretValues(process.env));
  return writeHtmlReport(directory, state, redactor);
}
