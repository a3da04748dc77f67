import { z } from 'zod';
import { clip, firstLines } from '../../../system/text.js';
import { isLoginPath } from '../../routes/redirects.js';
import type { TierContext } from '../../tier.js';
import type { AssertionSession } from '../session/assertion-session.js';
import { ToolError } from '../steps/code.js';
import { describePattern } from '../steps/pattern-words.js';
import { readingTool, textResult, sessionTool, tool, type Tool, type ToolResult } from './tool.js';
import { expectation, report } from './verify-tools.js';

const MAX_REPLY_BYTES = 1500;

const pattern = z.string();
const containing = z.string().default('');
const httpShape = {
  method: z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']).default('GET'),
  path: z.string(),
  headers: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  body: z.string().optional().describe('Sent as JSON, unless a Content-Type header says otherwise'),
  status: z.int(),
  bodyMatches: pattern.optional(),
  headerMatches: z.object({ name: z.string(), matches: pattern }).optional(),
};

/** For assertions about the app's API and its files, which no page shows. */
export const SERVER_TOOLS: Tool[] = [
  sessionTool(
    'verify_http',
    'Send a request to the app, as the current user, and verify the response. A redirect is not followed.',
    httpShape,
    verifyHttp,
  ),
  readingTool(
    'list_files',
    "List the app's files whose path holds this text.",
    { containing },
    async (args, session) => {
      session.hasTried = true;
      const files = session.app.context.tree.shipped.filter((file) => file.includes(args.containing));
      return textResult(firstLines(files, 300));
    },
  ),
  readingTool('read_file', 'Read a file of the app.', { path: z.string() }, async ({ path }, session) =>
    textResult(shippedText(path, session)),
  ),
  sessionTool(
    'verify_file',
    'Verify the text of a file. Use it only where the assertion is about files, never for behaviour.',
    { path: z.string(), matches: pattern },
    async ({ path, matches }, session) => {
      shippedText(path, session);
      const code = `expect(seen(fileText(appDir, ${session.code.value(path)}))).toMatch(${expectation({ matches }, session)});`;
      return report(session, [`the file ${path} ${describePattern(matches)}`, code]);
    },
  ),
];

export function pluginTools({ provisions }: TierContext): Tool[] {
  const provided = [...(provisions?.values() ?? [])].flatMap(({ judgeTools = [] }) => judgeTools);
  return provided.map(({ name, description, input, call }) =>
    tool(name, description, input, (args) => call(args).then(({ text, isError }) => textResult(text, isError))),
  );
}

function shippedText(file: string, { app }: AssertionSession): string {
  const { tree } = app.context;
  if (!tree.shipped.includes(file)) throw new ToolError(`The app has no file ${file}. See list_files.`);
  const text = tree.text(file);
  if (typeof text !== 'string') throw new ToolError(text.message);
  return text;
}

async function verifyHttp(
  args: z.output<z.ZodObject<typeof httpShape>>,
  session: AssertionSession,
): Promise<ToolResult> {
  const { code } = session;
  const headers = Object.fromEntries([
    ...(args.body === undefined ? [] : [['content-type', 'application/json']]),
    ...args.headers.map(({ name, value }) => [name.toLowerCase(), value]),
  ]);
  const sendsHeaders = Object.keys(session.support.headersOf(session.page)).length > 0;
  const allHeaders = sendsHeaders
    ? `{ ...harnessOf(page).headersOf(page), ...${code.value(headers)} }`
    : code.value(headers);
  // As bytes, since Playwright would turn a text that is not JSON into JSON.
  const data = args.body === undefined ? '' : ` data: Buffer.from(${code.value(args.body)}),`;
  const options = `{ method: ${code.value(args.method)}, headers: ${allHeaders},${data} maxRedirects: 0 }`;
  const { headerMatches: header, bodyMatches } = args;
  const lines = [
    'await serverCaughtUp();',
    `const response = await page.request.fetch(${session.pathCode(args.path)}, ${options});`,
    'last.reply = { status: response.status(), headers: response.headers(), text: await response.text() };',
    'seen(response.status() + " " + last.reply.text);',
    `expect(response.status(), last.reply.text.slice(0, 500)).toBe(${args.status});`,
    header &&
      `expect(response.headers()[${code.value(header.name.toLowerCase())}] ?? "").toMatch(${expectation(header, session)});`,
    bodyMatches !== undefined && `expect(last.reply.text).toMatch(${expectation({ matches: bodyMatches }, session)});`,
  ].filter(Boolean);
  const claim = [
    `${args.method} ${code.filled(args.path) === args.path ? session.pathOf(args.path) : args.path}`,
    ...args.headers.map(({ name, value }) => `with ${name}: ${value}`),
    args.body !== undefined && `with the body ${args.body}`,
    `gives ${args.status}`,
    header && `and a ${header.name} header that ${describePattern(header.matches)}`,
    bodyMatches !== undefined && `and a body that ${describePattern(bodyMatches)}`,
  ].filter(Boolean);
  const { failure } = session;
  const result = await report(session, [claim.join(' '), lines.join('\n')], { writes: args.method !== 'GET' });
  if (session.failure !== failure) return result;
  const reply = (await session.run('return last.reply;')) as { headers: Record<string, string>; text: string };
  // Being sent to a login is no success, so it must not be taken for a control.
  const isSentToLogin = isLoginPath(reply.headers.location ?? '', []);
  if (args.status >= 400 || !isSentToLogin)
    session.requests.push(`${args.method} ${session.pathOf(args.path)} ${args.status}`);
  return textResult(`HELD\n${clip(session.app.context.redactor.redact(reply.text), MAX_REPLY_BYTES)}`.trim());
}
