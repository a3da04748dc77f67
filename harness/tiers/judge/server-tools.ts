import { z } from 'zod';
import { firstLines } from '../../system/text.js';
import { ToolError } from './code.js';
import type { Examination } from './examination.js';
import { say, tool, type Tool } from './tool.js';
import { expectation, report } from './verify-tools.js';

const pattern = z.string().describe('A regular expression, without slashes');

/** For assertions about the app's API and its files, which no page shows. */
export function serverTools(current: () => Examination): Tool[] {
  const shipped = (file: string): string => {
    const { tree } = current().stage.context;
    const text = tree.shipped.includes(file)
      ? tree.text(file)
      : { message: `The app has no file ${file}. See list_files.` };
    if (typeof text !== 'string') throw new ToolError(text.message);
    return text;
  };
  return [
    httpTool(current),
    tool(
      'list_files',
      "List the app's files whose path holds this text.",
      { containing: z.string().default('') },
      async ({ containing }) => {
        current().hasTried = true;
        return say(
          firstLines(
            current().stage.context.tree.shipped.filter((file) => file.includes(containing)),
            300,
          ),
        );
      },
    ),
    tool('read_file', 'Read a file of the app.', { path: z.string() }, async ({ path }) => say(shipped(path))),
    tool(
      'verify_file',
      'Verify the text of a file. Use it only where the assertion is about files, never for behaviour.',
      { path: z.string(), matches: pattern },
      async ({ path, matches }) => {
        const examination = current();
        shipped(path);
        const code = `expect(fileText(appDir, ${examination.code.value(path)})).toMatch(${expectation({ matches }, examination)});`;
        return report(examination, { kind: 'verification', code }, false);
      },
    ),
  ];
}

function httpTool(current: () => Examination): Tool {
  const shape = {
    method: z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']).default('GET'),
    path: z.string(),
    headers: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
    body: z.string().optional().describe('Sent as JSON, unless a Content-Type header says otherwise'),
    status: z.int(),
    bodyMatches: pattern.optional(),
    headerMatches: z.object({ name: z.string(), matches: pattern }).optional(),
  };
  return tool(
    'verify_http',
    "Send a request to the app, with the page's cookies, and verify the response.",
    shape,
    async (args) => {
      const examination = current();
      const { code } = examination;
      const headers = Object.fromEntries([
        ...(args.body === undefined ? [] : [['content-type', 'application/json']]),
        ...args.headers.map(({ name, value }) => [name.toLowerCase(), value]),
      ]);
      // As bytes, since Playwright would turn a text that is not JSON into JSON.
      const data = args.body === undefined ? '' : ` data: Buffer.from(${code.value(args.body)}),`;
      const options = `{ method: ${code.value(args.method)}, headers: ${code.value(headers)},${data} maxRedirects: 0 }`;
      const header = args.headerMatches;
      const lines = [
        `const response = await page.request.fetch(${code.value(examination.pathOf(args.path))}, ${options});`,
        `expect(response.status(), (await response.text()).slice(0, 500)).toBe(${args.status});`,
        ...(header
          ? [
              `expect(response.headers()[${code.value(header.name.toLowerCase())}] ?? "").toMatch(${expectation(header, examination)});`,
            ]
          : []),
        ...(args.bodyMatches === undefined
          ? []
          : [`expect(await response.text()).toMatch(${expectation({ matches: args.bodyMatches }, examination)});`]),
      ];
      return report(examination, { kind: 'verification', code: `{\n  ${lines.join('\n  ')}\n}` }, false);
    },
  );
}
