import { diffArrays } from 'diff';
import { Abort, messageOf } from '../../../system/abort.js';
import { plain } from '../../../system/text.js';
import type { AssertionSession } from '../session/assertion-session.js';
import { ToolError } from '../steps/code.js';
import { replayCode, type Step } from '../steps/step.js';
import { textResult, type ToolResult } from './tool.js';

/** A snapshot up to this length is given whole, and none is given beyond the second. */
const SHORT_LINES = 60;
const MAX_LINES = 150;

/** Has Playwright MCP do it, keeps the steps if that worked, and shows the page as it then is. */
export async function perform(
  session: AssertionSession,
  name: string,
  args: object,
  steps: Step[],
): Promise<ToolResult> {
  session.hasTried = true;
  const result = await session.callBrowser(name, args);
  return result.isError ? result : ((await afterSteps(session, steps)) ?? result);
}

/** As `perform`, for what Playwright MCP does not offer: it runs the step's own code. */
export async function performCode(session: AssertionSession, step: Step): Promise<ToolResult> {
  session.hasTried = true;
  const running = orToolError(session.run(step.code));
  // A dialog holds the code up until it is answered.
  const dialog = new Promise((resolve) => session.page.once('dialog', resolve));
  running.catch(() => {});
  await Promise.race([running, dialog]);
  return (await afterSteps(session, [step])) ?? textResult('A dialog is open. Answer it with browser_handle_dialog.');
}

export function orToolError<Value>(work: Promise<Value>): Promise<Value> {
  return work.catch((error: unknown) => {
    throw error instanceof Abort ? error : new ToolError(plain(messageOf(error)).split('\n')[0]);
  });
}

/** Gives nothing while a dialog is open, since there is then no snapshot. */
export async function afterSteps(session: AssertionSession, steps: Step[]): Promise<ToolResult | undefined> {
  session.steps.push(...steps);
  // They have run already. This waits for their effects, and pictures them.
  await session.run(steps.map((step) => replayCode({ ...step, code: '' })).join('\n') || 'await settled();');
  // Files go through browser_upload, and an open chooser would block every other tool.
  if (session.hasOpenFileChooser) await session.callBrowser('browser_file_upload', {});
  session.hasOpenFileChooser = false;
  if (session.page.isClosed()) return textResult('The tab has closed. Choose another with browser_switch_tab.');
  const earlier = session.snapshots.get(session.page);
  const snapshot = await takeSnapshot(session);
  if (snapshot === undefined) return undefined;
  await session.logins.note(steps, session.page);
  return textResult(shorten(snapshot, earlier));
}

export async function takeSnapshot(session: AssertionSession): Promise<string | undefined> {
  const { isError, content } = await session.callBrowser('browser_snapshot', {});
  if (isError || session.hasOpenDialog) return undefined;
  const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
  const snapshot = text.replaceAll(' [cursor=pointer]', '');
  session.snapshots.set(session.page, snapshot);
  return snapshot;
}

/** A judge pays for every line, so a long page is given as what changed, or as its beginning. */
export function shorten(snapshot: string, earlier = ''): string {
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
