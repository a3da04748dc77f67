import { z } from 'zod';
import { clip, oneLine } from '../../../system/text.js';
import type { AssertionSession } from '../session/assertion-session.js';
import { ToolError } from '../steps/code.js';
import { describePattern } from '../steps/pattern-words.js';
import { perform } from './perform.js';
import { sessionTool, target, textResult, type Tool } from './tool.js';
import { expectation, report } from './verify-tools.js';

/** One grey pixel. */
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==';
const MAX_FILE_BYTES = 40 * 1024 * 1024;

const SEE_DOWNLOAD = 'seen(describeFile(last.download));';

const fileSchema = z.object({
  name: z
    .string()
    .regex(/^[^/\\]+$/)
    .describe('Such as receipt.txt. Its extension gives its type'),
  text: z.string().optional().describe('Its content. With neither text nor base64, it is a small PNG picture'),
  base64: z.base64().optional(),
  size: z.int().min(1).max(MAX_FILE_BYTES).optional().describe('Repeats the content to fill this many bytes'),
});
const source = {
  target: target.optional(),
  url: z.string().optional().describe('A path of the app, in place of a click'),
};
const pattern = z.string().optional();
const wanted = { nameMatches: pattern, textMatches: pattern, textLacks: pattern };

/** The judge writes what it uploads, so no file of this machine can be sent. */
export const FILE_TOOLS: Tool[] = [
  sessionTool(
    'browser_upload',
    'Give files to a file input, or to a button that opens a file chooser.',
    { target, files: z.array(fileSchema).min(1) },
    async (args, session) => {
      const files = args.files.map((file) => fileCode(file, session)).join(', ');
      const field = await session.element(args.target);
      const names = args.files.map(
        ({ name, text }) => `${name}${text === undefined ? '' : ` ("${oneLine(text, 100)}")`}`,
      );
      const words = `uploaded ${names.join(', ')} through ${field.words}`;
      return perform(session, session.step('action', words, `await upload(${field}, [${files}]);`));
    },
  ),
  sessionTool(
    'browser_download',
    'Click an element, or open a path, and read the file that is saved.',
    source,
    async (args, session) => {
      if ((args.target === undefined) === (args.url === undefined))
        throw new ToolError('Give either "target" or "url".');
      const link = args.target ? await session.element(args.target) : undefined;
      const address = link ? '' : session.pathOf(args.url!);
      const action = link ? `${link}.click()` : `page.goto(${session.pathCode(args.url!)})`;
      const code = `last.download = await downloadBy(page, () => ${action});\n${SEE_DOWNLOAD}`;
      // Fetching a file changes nothing, and a failure to get one is the app's.
      const step = session.step('move', `downloaded from ${link?.words ?? address}`, code, { target: link?.code });
      const { observed } = await session.attempt(step);
      if (observed !== undefined) return textResult(`FAILED\n${observed}`);
      return textResult(clip(String(await session.run('return describeFile(last.download);')), 4000));
    },
  ),
  sessionTool('verify_download', 'Verify the name or the text of the last download.', wanted, async (args, session) => {
    if (!(await session.run('return Boolean(last.download);'))) throw new ToolError('Call browser_download first.');
    const line = (matches: string | undefined, subject: string, matcher: string): string[] =>
      matches === undefined
        ? []
        : [`expect(last.download.${subject}).${matcher}(${expectation({ matches }, session)});`];
    const present = [...line(args.nameMatches, 'name', 'toMatch'), ...line(args.textMatches, 'text', 'toMatch')];
    const code = [...present, ...line(args.textLacks, 'text', 'not.toMatch')].join('\n');
    if (!code) throw new ToolError('Give "nameMatches", "textMatches" or "textLacks".');
    const claims = [
      args.nameMatches && `has a name that ${describePattern(args.nameMatches)}`,
      args.textMatches && `has text that ${describePattern(args.textMatches)}`,
      args.textLacks && `has no text that ${describePattern(args.textLacks)}`,
    ];
    const claim = `the downloaded file ${claims.filter(Boolean).join(' and ')}`;
    return report(session, [claim, `${SEE_DOWNLOAD}\n${code}`], { isNegative: present.length === 0 });
  }),
];

function fileCode({ name, text, base64 = PNG, size }: z.output<typeof fileSchema>, { code }: AssertionSession): string {
  const content =
    text === undefined ? `Buffer.from(${JSON.stringify(base64)}, "base64")` : `Buffer.from(${code.value(text)})`;
  return `{ name: ${code.value(name)}, mimeType: "", buffer: ${size ? `Buffer.alloc(${size}, ${content})` : content} }`;
}
