import { diffArrays } from 'diff';
import type { AssertionSession } from '../session/assertion-session.js';

/** A snapshot up to this length is given whole, and none is given beyond the second. */
const SHORT_LINES = 60;
const MAX_LINES = 150;
/** A dialog's line, and those that are indented under it. */
const DIALOG = /^( *)- '?(alert)?dialog\b.*\n?(\1 .*\n?)*/gm;

export interface PageView {
  dialogs: string;
  rest: string;
}

/** The page as it is after some steps, for a judge who knows it as it was before them. */
export async function describePage(session: AssertionSession): Promise<PageView> {
  const earlier = session.snapshots.get(session.page);
  const snapshot = session.isOnApp ? await takeSnapshot(session) : undefined;
  if (session.dialog)
    return { dialogs: `A dialog is open. Answer it with browser_handle_dialog.\n${session.dialog}`, rest: '' };
  if (session.page.isClosed())
    return { dialogs: '', rest: 'The tab has closed. Choose another with browser_switch_tab.' };
  if (snapshot === undefined)
    return { dialogs: '', rest: `The page is at ${session.page.url()}. Navigate to the app.` };
  return viewOf(snapshot, earlier);
}

export async function takeSnapshot(session: AssertionSession): Promise<string | undefined> {
  if (session.dialog || session.page.isClosed()) return undefined;
  const { isError, content } = await session.callBrowser('browser_snapshot', {});
  if (isError || session.dialog) return undefined;
  const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
  const snapshot = text.replaceAll(' [cursor=pointer]', '');
  session.snapshots.set(session.page, snapshot);
  return snapshot;
}

/** A page's own dialog is often its last element, where a cut would lose it. */
export function viewOf(snapshot: string, earlier = ''): PageView {
  const opened = (snapshot.match(DIALOG) ?? []).filter((dialog) => !earlier.includes(dialog));
  if (opened.length === 0) return { dialogs: '', rest: shorten(snapshot, earlier) };
  const rest = shorten(snapshot.replace(DIALOG, ''), earlier.replace(DIALOG, ''));
  return { dialogs: `The page shows a dialog:\n${opened.join('').trimEnd()}`, rest };
}

/** A judge pays for every line, so a long page is given as what changed, or as its beginning. */
function shorten(snapshot: string, earlier: string): string {
  const lines = snapshot.split('\n');
  if (lines.length <= SHORT_LINES) return snapshot;
  const changes = (
    diffArrays(earlier.split('\n'), lines, { maxEditLength: 2 * MAX_LINES }) ?? [
      { value: lines, added: true, removed: false },
    ]
  )
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ value, added }) => value.map((line) => `${added ? 'new ' : 'gone'} ${line.trim()}`));
  if (changes.length === 0) return 'The page did not change.';
  if (changes.length < Math.min(MAX_LINES, lines.length / 2))
    return `What changed (other refs still hold):\n${changes.join('\n')}`;
  const rest = lines.length - MAX_LINES;
  return rest > 0
    ? `${lines.slice(0, MAX_LINES).join('\n')}\n… and ${rest} more lines: see browser_snapshot.`
    : snapshot;
}
