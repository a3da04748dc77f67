import { createWriteStream, existsSync, readdirSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import { readMatrix, storedSummary, SUMMARY_PAGE } from '../job/matrix-directory.js';
import { shareableFiles } from '../loop/html-report.js';
import { HTML_FILE } from '../report/cross-run-logs.js';
import { HANDOFF_FILE } from '../report/handoff.js';
import { matrixPage } from '../report/html/matrix-page.js';
import { PULL_REQUEST_FILE } from '../report/pull-request.js';
import { readEvents } from '../store/event-log.js';
import { stateOf } from '../store/reduce.js';
import { Abort, messageOf } from '../system/abort.js';

/** Named one by one, since a run also holds the app's own secrets and a signer's key. */
const FILES = [HTML_FILE, HANDOFF_FILE, PULL_REQUEST_FILE, SUMMARY_PAGE, 'summary.json'];
const FOLDERS = ['prompts', 'reports'];

/** Writes a run's pages with the logs and pictures that they name, or those of a matrix and its trials, as one zip file. */
export async function writeBundle(directory: string, target: string): Promise<void> {
  const zip = new ZipFile();
  const matrix = readMatrix(directory);
  const trials = (matrix?.trials ?? [])
    .map(({ name }) => name)
    .filter((name) => existsSync(path.join(directory, name, HTML_FILE)));
  if (matrix) zip.addBuffer(Buffer.from(matrixPage(storedSummary(directory, matrix), trials)), SUMMARY_PAGE);
  const files = ['.', ...trials].flatMap((run) => filesOfRun(directory, run));
  for (const file of files.filter((each) => !matrix || each !== SUMMARY_PAGE))
    zip.addFile(path.join(directory, file), file);
  zip.end();
  const partial = `${target}.partial`;
  const failure = new AbortController();
  zip.on('error', (error) => failure.abort(error));
  try {
    await pipeline(zip.outputStream, createWriteStream(partial), { signal: failure.signal });
    await rename(partial, target);
  } catch (error) {
    await rm(partial, { force: true });
    throw new Abort('bad-spec', `${target} could not be written: ${messageOf(failure.signal.reason ?? error)}`);
  }
}

function filesOfRun(root: string, run: string): string[] {
  const folder = path.join(root, run);
  const events = existsSync(path.join(folder, HTML_FILE)) ? readEvents(folder) : [];
  const named = events.length > 0 ? shareableFiles(folder, stateOf(events)) : [];
  return [...filesIn(root, run, [...FILES, ...FOLDERS]), ...named.map((file) => path.relative(root, file))];
}

/** No link is followed. */
function filesIn(root: string, folder: string, only?: string[]): string[] {
  return readdirSync(path.join(root, folder), { withFileTypes: true })
    .filter(({ name }) => only?.includes(name) ?? true)
    .flatMap((entry) => {
      const file = path.join(folder, entry.name);
      return entry.isDirectory() ? filesIn(root, file) : entry.isFile() ? [file] : [];
    });
}
