import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { isShareable } from '../model/attachments.js';
import type { Attachment } from '../model/check.js';
import type { Validation } from '../model/results.js';
import { HTML_FILE } from '../report/cross-run-logs.js';
import type { Attached, RunArtifacts } from '../report/html/artifacts.js';
import { runPage } from '../report/html/run-page.js';
import { reportOf } from '../report/report.js';
import type { EventOf } from '../store/events.js';
import { MATRIX_FILE } from '../store/find-run.js';
import { holderOf } from '../store/lock.js';
import type { RunState } from '../store/state.js';
import { unlessMissing } from '../system/errors.js';
import type { Redactor } from '../system/redactor.js';
import { isInside } from '../system/scratch.js';
import { clip } from '../system/text.js';
import { changedFiles } from '../workspace/changed-files.js';
import { patchOf } from '../workspace/diff.js';

const MAX_PICTURE_BYTES = 16 * 1024 * 1024;
const MAX_LOG_BYTES = 64 * 1024;
const MAX_TEXT_BYTES = 200_000;
const PICTURES: Record<string, string> = { '.png': 'image/png', '.jpeg': 'image/jpeg', '.jpg': 'image/jpeg' };

/** Writes a run's page from its directory as it now is, and gives its path. */
export async function writeHtmlReport(directory: string, state: RunState, redactor: Redactor): Promise<string> {
  const finished: EventOf<'run-finished'> = state.finished ?? {
    ...state.plan,
    type: 'run-finished',
    at: state.updatedAt,
    ending: { kind: 'infrastructure' },
  };
  const page = runPage(state, reportOf(state, finished), await artifactsOf(directory, state, redactor));
  const file = path.join(directory, HTML_FILE);
  await writeFileAtomic(file, page, { fsync: false });
  return file;
}

async function artifactsOf(directory: string, state: RunState, redactor: Redactor): Promise<RunArtifacts> {
  const { attempts, edits, openTurn } = state;
  const shown = (text: string): string => clip(redactor.redact(text), MAX_TEXT_BYTES);
  const prompts = new Map<string, string>();
  for (const { promptFile } of [...attempts.map(({ started }) => started), ...(openTurn ? [openTurn.latest] : [])]) {
    const file = locate(promptFile, directory, state);
    if (file) prompts.set(promptFile, shown(readFileSync(file, 'utf8')));
  }
  const gitDir = path.join(directory, 'history.git');
  const diffs = new Map<string, string>();
  for (const { commit } of [...attempts.map(({ turn }) => turn), ...edits])
    diffs.set(commit, shown(await patchOf(gitDir, commit).catch(() => '')));
  const trial = existsSync(path.join(directory, '..', MATRIX_FILE)) ? path.basename(directory) : undefined;
  const isAlive = !state.finished && holderOf(directory) !== undefined;
  const change = await totalChange(gitDir, state, redactor).catch(() => undefined);
  return { prompts, diffs, change, files: attachedFiles(directory, state, redactor), trial, isAlive };
}

async function totalChange(
  gitDir: string,
  { seeded, head }: RunState,
  redactor: Redactor,
): Promise<RunArtifacts['change']> {
  if (!seeded || !head) return undefined;
  const [files, patch] = await Promise.all([
    changedFiles(gitDir, seeded.baseCommit, head),
    patchOf(gitDir, seeded.baseCommit, head),
  ]);
  return redactor.redactValues({ files, patch });
}

function attachmentsOf({ outcomes, semantic, playwrightGate, picturesBefore = [] }: Validation): Attachment[] {
  const pictures = [
    ...(semantic?.assertions ?? []).flatMap(({ steps = [], screenshot }) => [
      ...steps.map(({ picture }) => picture),
      steps.at(-1)?.picture ? undefined : screenshot,
    ]),
    ...[...(playwrightGate?.routes ?? []), ...picturesBefore].map(({ picture }) => picture),
  ];
  const attached = outcomes.flatMap((outcome) => outcome.attachments ?? []);
  // Only an outcome's attachment says whether its picture shows a secret.
  const others = pictures.filter((file) => !attached.some((each) => each.path === file));
  return [...attached, ...others.flatMap((file) => (file ? { name: 'screenshot', path: file } : []))];
}

/**
 * The files that the event log names, and that may leave the run directory. Playwright leaves others beside them,
 * which nothing has masked.
 */
export function shareableFiles(directory: string, state: RunState): string[] {
  const named = state.validations.flatMap(({ validation }) => [
    ...attachmentsOf(validation).flatMap((each) => (isShareable(each) ? each.path : [])),
    ...validation.commandResults.flatMap(({ log }) => log ?? []),
  ]);
  const logs = state.agentCalls.map(({ log }) => log);
  return [...new Set([...named, ...logs].flatMap((stated) => locate(stated, directory, state) ?? []))];
}

/** The newest pictures come first, until there is no room. Of the rest, the page has the paths. */
function attachedFiles(directory: string, state: RunState, redactor: Redactor): Map<string, Attached> {
  const files = new Map<string, Attached>();
  let room = MAX_PICTURE_BYTES;
  for (const checked of state.validations.toReversed()) {
    for (const attachment of attachmentsOf(checked.validation)) {
      const { name, path: stated } = attachment;
      const file = locate(stated, directory, state);
      if (!file || files.has(stated)) continue;
      const type = name === 'screenshot' && isShareable(attachment) && PICTURES[path.extname(file)];
      const { size } = statSync(file);
      const fits = type && size <= room;
      if (fits) room -= size;
      const data = fits ? `data:${type};base64,${readFileSync(file, 'base64')}` : undefined;
      const isShortLog = path.extname(file) === '.log' && size <= MAX_LOG_BYTES;
      const text = isShortLog ? redactor.redact(readFileSync(file, 'utf8')) : undefined;
      files.set(stated, { data, text, relative: path.relative(directory, file) });
    }
  }
  return files;
}

/** Where a file of the run is now, since the directory may have moved. No link leads the page to a file outside it. */
function locate(stated: string, directory: string, { started, plan }: RunState): string | undefined {
  const home = [plan, started].map(({ runDirectory }) => runDirectory).find((each) => isInside(each, stated));
  const file = home && unlessMissing(() => realpathSync(path.join(directory, path.relative(home, stated))));
  return file && isInside(directory, file) && statSync(file).isFile() ? file : undefined;
}
