// The changed lines that no check ran. This informs, and decides nothing.
import { diffArrays } from 'diff';
import { trace } from '../../coverage/index.js';
import { savedScripts } from '../../coverage/records.js';
import { unrunLines } from '../../coverage/unrun-lines.js';
import type { Coverage } from '../../model/results.js';
import { isScript } from '../../system/syntax.js';
import { isSourceFile } from '../../workspace/test-setup/file-kinds.js';
import type { CheckContext } from '../context.js';

const MAX_FILE_LENGTH = 500_000;

/** The product's code that differs from the seed. A validation has no seed, and so none. */
export async function changedSources({ recorder, workspace }: CheckContext, commit: string): Promise<string[]> {
  const base = recorder.state.seeded?.baseCommit;
  const changes = base ? await workspace.history.changes(base, commit) : [];
  return changes.filter(({ kind, file }) => kind !== 'deleted' && isSourceFile(file)).map(({ file }) => file);
}

/** `checkout` is the folder in which the scripts in `records` ran. */
export async function coverageOf(
  context: CheckContext,
  commit: string,
  { checkout, records }: { checkout: string; records: string },
): Promise<Coverage> {
  const { history } = context.workspace;
  const textAt = async (at: string, file: string): Promise<string> =>
    ((await history.textAt(at, file)) ?? '').replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const sources = await changedSources(context, commit);
  const texts = new Map<string, string>();
  for (const file of sources.filter(isScript)) {
    const text = await textAt(commit, file);
    if (text.length <= MAX_FILE_LENGTH) texts.set(file, text);
  }
  const files = await history.filesOf(commit);
  const { ran, untraced } = trace(savedScripts(records), { folder: checkout, files, texts });

  const coverage: Coverage = { notRun: [], unknown: [], untraced: [] };
  for (const file of sources) {
    const text = texts.get(file);
    const unrun = text === undefined ? undefined : unrunLines(file, text, ran.get(file) ?? []);
    if (text === undefined || !unrun) {
      coverage.unknown.push(file);
      continue;
    }
    const before = await textAt(context.recorder.state.seeded!.baseCommit, file);
    const lines = addedLines(before, text).filter((line) => unrun.has(line));
    if (lines.length > 0) coverage.notRun.push({ file, lines });
    if (lines.length > 0 && !ran.has(file)) coverage.untraced = untraced;
  }
  return coverage;
}

function addedLines(before: string, after: string): number[] {
  const kept = diffArrays(before.split('\n'), after.split('\n')).filter(({ removed }) => !removed);
  return kept
    .flatMap(({ value, added }) => value.map(() => added))
    .flatMap((isAdded, index) => (isAdded ? index + 1 : []));
}
