// Whether checks really run a file: they must fail once it is broken.
import path from 'node:path';
import { evidenceOf, failed, type Outcome } from '../../model/check.js';
import { isCode, isTestFile } from '../../workspace/test-setup/file-kinds.js';
import type { Run } from '../context.js';
import { checkVariant, type Subject } from './fresh-checkout.js';

/** No language accepts it, and as a page it shows nothing. CommonJS takes the first line for a comment, and PHP needs its tag. */
const BROKEN_TEXT = '<!-- <?php\n)]} broken on purpose\n';

export async function noticesBreak(run: Run, subject: Subject, files: string[], ids: string[]): Promise<boolean> {
  const replacements = files.map((file) => ({ file, text: BROKEN_TEXT }));
  return (
    await checkVariant(run, subject, { purpose: 'broken on purpose', replacements }, ids, { stopsAt: () => true })
  ).some(failed);
}

/** The test files that a command's failure was about, if the command now passes whatever they hold. */
export async function testsNoLongerRun(run: Run, subject: Subject, failure: Outcome): Promise<string[]> {
  const tests = (await run.workspace.history.filesOf(subject.commit)).filter(
    (file) => isTestFile(file) && isCode(file),
  );
  const named = mostMentioned(tests, evidenceOf({ ...failure, attachments: [] }));
  return named.length === 0 || (await noticesBreak(run, subject, named, [failure.id])) ? [] : named;
}

/** A runner names a file that passes once at most, and one that fails several times. Some give no folder. */
export function mostMentioned(files: string[], output: string): string[] {
  const mentions = output.split(/[^\w./+@-]+/).map((word) => word.replace(/^\.*\/(\.*\/)*/, ''));
  const countOf = (file: string): number => {
    const name = path.basename(file);
    // `src/index.js` is no mention of `test/index.js`.
    const isSamePath = (mention: string): boolean => mention.endsWith(file) || file.endsWith(mention);
    return mentions.filter((mention) => isSamePath(mention) && path.basename(mention) === name).length;
  };
  const counts = files.map(countOf);
  const most = counts.reduce((highest, each) => Math.max(highest, each), 1);
  return files.filter((_, index) => counts[index] === most);
}
