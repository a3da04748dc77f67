import { Abort, messageOf } from '../../../system/abort.js';
import { ToolError } from '../steps/code.js';
import { describePage } from '../tools/snapshot.js';
import { textResult, type Tool, type ToolResult } from '../tools/tool.js';
import type { AssertionSession } from './assertion-session.js';

/** A CLI may time out a tool's call after a minute. */
const MAX_LIST_MS = 35_000;
const ANSWERS_DIALOG = 'browser_handle_dialog';

export interface Call {
  tool: Tool;
  args: object;
}

/** Runs steps until one fails, and answers with what each said and what then changed on the page. */
export async function runSteps(session: AssertionSession, calls: Call[]): Promise<ToolResult> {
  const deadline = performance.now() + MAX_LIST_MS;
  const lines: string[] = [];
  const pictures: ToolResult['content'] = [];
  let isError = false;
  for (const [index, call] of calls.entries()) {
    const { name } = call.tool.definition;
    if (isError || (session.dialog && name !== ANSWERS_DIALOG) || performance.now() > deadline) break;
    const { failure } = session;
    const result = await runStep(session, call);
    isError = result.isError === true || session.failure !== failure;
    lines.push(`${index + 1}. ${name}: ${result.isError ? 'ERROR ' : ''}${textOf(result) || 'done'}`);
    pictures.push(...result.content.filter(({ type }) => type !== 'text'));
  }
  session.isListUnfinished = lines.length < calls.length;
  if (session.isListUnfinished) {
    const unfinished = `Step ${lines.length + 1} and those after it did not run.`;
    lines.push(isError || session.dialog ? unfinished : `${unfinished} Time is up for this call: send them again.`);
  }
  if (isError && session.gaps.size > 0)
    lines.push('No pass can follow a step that went wrong. Call start_assertion with the corrected steps.');
  const { content } = await withPage(session, lines.join('\n'));
  return { content: [...content, ...pictures], isError };
}

/** A step that is called as a tool of its own. */
export async function runAlone(session: AssertionSession, call: Call): Promise<ToolResult> {
  session.hasActed = false;
  const result = await runStep(session, call);
  return session.hasActed && !result.isError ? withPage(session, textOf(result)) : result;
}

/** A step that goes wrong is in no recording, which then has a gap until the very same step has worked. */
async function runStep(session: AssertionSession, { tool, args }: Call): Promise<ToolResult> {
  const { name } = tool.definition;
  const json = JSON.stringify(args).replaceAll('{{unique}}', session.code.unique);
  const run = async (): Promise<ToolResult> => {
    if (session.dialog && name !== ANSWERS_DIALOG)
      throw new ToolError(`A dialog is open. Answer it with ${ANSWERS_DIALOG} first.`);
    if (!tool.onlyReads) await session.readAppValues();
    return tool.call(JSON.parse(json), session);
  };
  const result = await run().catch((error: unknown) => {
    if (error instanceof Abort) throw error;
    return textResult(messageOf(error), true);
  });
  if (!result.isError) session.gaps.delete(name + json);
  else if (!tool.onlyReads) session.gaps.set(name + json, `${name} was refused or ended in an error`);
  return result;
}

async function withPage(session: AssertionSession, text: string): Promise<ToolResult> {
  const { dialogs, rest } =
    session.hasActed || session.dialog ? await describePage(session) : { dialogs: '', rest: '' };
  session.hasActed = false;
  return textResult([dialogs, text, rest].filter(Boolean).join('\n\n'));
}

function textOf({ content }: ToolResult): string {
  return content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
}
