import { z } from 'zod';
import { clip } from '../../../system/text.js';
import type { AssertionSession } from '../session/assertion-session.js';
import { ToolError } from '../steps/code.js';
import { replayCode } from '../steps/step.js';
import { orToolError } from './perform.js';
import { readingTool, sessionTool, target, textResult, valueName, type Described, type Tool } from './tool.js';

const keeping = {
  name: valueName.refine((name) => name !== 'unique', 'That name is taken'),
  from: z.enum(['element', 'url', 'reply']).default('element'),
  target: target.optional(),
  attribute: z.string().optional().describe("in place of the element's text"),
  field: z.string().optional().describe('of a JSON reply, as data.0.id'),
  header: z.string().optional().describe('of the reply'),
  matches: z.string().optional().describe('keeps only its first group'),
};

export const VALUE_TOOLS: Tool[] = [
  sessionTool(
    'keep_value',
    "Keep a text of an element, the page's address, or the reply to the last verify_http. Later steps use it as {{name}}.",
    keeping,
    async (args, session) => {
      const [words, source] = await sourceOf(args, session);
      const { wallet } = session.app.context;
      // A piece of the signer's key would slip past the masking.
      if (wallet?.isShownIn(String(await orToolError(session.run(`return ${source};`)))))
        throw new ToolError("That holds the signer's key.");
      const pattern = args.matches === undefined ? '' : `, ${session.code.pattern(args.matches)}`;
      const code = `kept.${args.name} = await seen(partOf(async () => ${source}${pattern}));`;
      const step = session.step('reading', `kept ${words} as "${args.name}"`, code);
      const value = String(await orToolError(session.run(`${replayCode(step)}\nreturn kept.${args.name};`)));
      session.steps.push(step);
      session.code.kept.set(args.name, value);
      return textResult(`{{${args.name}}} is ${JSON.stringify(value)}.`);
    },
  ),
  readingTool(
    'read_value',
    'Read the text, state and attributes of each match. It verifies nothing, and cannot fail a pass.',
    { target },
    async (args, session) => {
      const found = await orToolError(session.run(`return describeMatches(${await session.locator(args.target)});`));
      return textResult(clip(session.app.context.redactor.redact(String(found)), 6000));
    },
  ),
];

async function sourceOf(args: z.output<z.ZodObject<typeof keeping>>, session: AssertionSession): Promise<Described> {
  const { code } = session;
  if (args.from === 'reply' || (args.field ?? args.header) !== undefined) {
    if (!(await session.run('return Boolean(last.reply);'))) throw new ToolError('Use verify_http first.');
    if (args.header)
      return [`the reply's ${args.header} header`, `last.reply.headers[${code.value(args.header.toLowerCase())}]`];
    if (args.field) return [`${args.field} of the reply`, `fieldOf(last.reply.text, ${code.value(args.field)})`];
    return ['the reply', 'last.reply.text'];
  }
  session.requireOnApp();
  if (args.from === 'url') return ["the page's address", 'pathIn(page.url())'];
  if (!args.target) throw new ToolError('Give "target", or another "from".');
  const element = await (args.attribute ? session.element(args.target) : session.textElement(args.target));
  if (!args.attribute) return [`the text of ${element.words}`, `shownText(${element})`];
  return [`the ${args.attribute} of ${element.words}`, `${element}.getAttribute(${code.value(args.attribute)})`];
}
