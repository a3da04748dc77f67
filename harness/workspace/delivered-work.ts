// Which briefs a project already has, by what the harness's commits left in its files.
import { oneLine } from '../system/text.js';
import type { Git } from './git.js';
import { prefixOf } from './project.js';
import { isSourceFile, isTestFile } from './test-setup/file-kinds.js';

const TRAILER = 'Harness-Increment';

interface ChangedLine {
  file: string;
  /** Only its words, so that a formatter undoes nothing. */
  text: string;
  isAdded: boolean;
}

/** The line of a commit's message that names its increment. */
export async function trailerOf(git: Git, digest: string): Promise<string> {
  return `${TRAILER}: ${digest}${await placeOf(git)}`;
}

/** The digests of the increments whose work is in HEAD. A trailer only says where to look: a revert leaves it standing. */
export async function deliveredDigests(git: Git): Promise<string[]> {
  const kept = new Set<string>();
  const supersededLines: ChangedLine[] = [];
  for (const { commit, digests } of await deliveries(git)) {
    const work = await linesBetween(git, `${commit}^`, commit);
    if (!isStillThere(work, await linesBetween(git, commit, 'HEAD'), supersededLines)) continue;
    for (const digest of digests) kept.add(digest);
    supersededLines.push(...work);
  }
  return [...kept];
}

/** Newest first. A squashed merge keeps the trailers, indented. */
async function deliveries(git: Git): Promise<{ commit: string; digests: string[] }[]> {
  const log = ['log', '-z', '--format=%H%n%B', '--fixed-strings', `--grep=${TRAILER}: `, 'HEAD', '--'];
  // With no repository or no commit, seeding says what to do.
  const [entries, place] = await Promise.all([git(log), placeOf(git)]).catch(() => ['', '']);
  return entries.split('\0').flatMap((entry) => {
    const trailers = [...entry.matchAll(new RegExp(`^[ \\t]*${TRAILER}: (\\S+)(.*)`, 'gm'))];
    const digests = trailers.filter(([, , rest]) => rest!.trimEnd() === place).map(([, digest]) => digest!);
    return digests.length > 0 ? [{ commit: entry.split('\n')[0]!, digests }] : [];
  });
}

/** Whether most of the work is left after the changes `since`. What a later increment replaced does not count. */
function isStillThere(work: ChangedLine[], since: ChangedLine[], later: ChangedLine[]): boolean {
  const [isUndone, isSuperseded] = [reverses(since), reverses(later)];
  const open = work.filter((line) => !isSuperseded(line));
  // A lockfile or a document that stays must not outweigh the code that went.
  const code = open.filter(({ file }) => isSourceFile(file));
  const product = open.filter(({ file }) => !isTestFile(file));
  const counted = [code, product].find((lines) => lines.length > 0) ?? open;
  return counted.length === 0 || counted.filter(isUndone).length < counted.length / 2;
}

/** Tells whether `changes` remove a line that was added, or bring back one that was removed. A move does neither. */
function reverses(changes: ChangedLine[]): (line: ChangedLine) => boolean {
  const gained = new Map<string, number>();
  for (const { text, isAdded } of changes) gained.set(text, (gained.get(text) ?? 0) + (isAdded ? 1 : -1));
  return ({ text, isAdded }) => Math.sign(gained.get(text) ?? 0) === (isAdded ? -1 : 1);
}

/** A file with no words, such as a picture, counts as one line: the id of its content. */
async function linesBetween(git: Git, from: string, to: string): Promise<ChangedLine[]> {
  const diff = ['diff-tree', '-r', '--patch', '--unified=0', '--full-index', '--relative', from, to];
  // A shallow clone may lack the parent.
  const patch = await git(diff).catch(() => '');
  return patch.split(/^diff --git /m).flatMap((part) => {
    const file = /^"?a\/(.*?)"? "?b\//.exec(part)?.[1] ?? '';
    const hunks = part.includes('\n@@') ? part.slice(part.indexOf('\n@@')) : '';
    const lines = [...hunks.matchAll(/^([+-])(.*)/gm)]
      .map(([, sign, text]) => ({ file, text: text!.replace(/[\s'"`;,(){}[\]]/g, ''), isAdded: sign === '+' }))
      .filter(({ text }) => text);
    const contents = /^index (\w+)\.\.(\w+)/m.exec(part)?.slice(1) ?? [];
    const whole = contents.map((text, index) => ({ file, text, isAdded: index === 1 }));
    return lines.length > 0 ? lines : whole.filter(({ text }) => /[^0]/.test(text));
  });
}

/** Two projects of one repository may be given the same brief. */
async function placeOf(git: Git): Promise<string> {
  const prefix = await prefixOf(git);
  return prefix && ` in ${oneLine(prefix, 1000)}`;
}
