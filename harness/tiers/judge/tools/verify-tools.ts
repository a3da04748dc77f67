import { z } from 'zod';
import { messageOf } from '../../../system/abort.js';
import { clip, plain } from '../../../system/text.js';
import type { AssertionSession } from '../session/assertion-session.js';
import { ToolError } from '../steps/code.js';
import type { Step } from '../steps/step.js';
import { textResult, sessionTool, target, type Handler, type Tool, type ToolResult } from './tool.js';

const expected = {
  target,
  equals: z.string().optional().describe('The whole text, exactly'),
  matches: z.string().optional().describe('A regular expression, without slashes'),
};
const numberName = z
  .string()
  .regex(/^[a-z][a-zA-Z\d]{0,30}$/)
  .describe('One word, such as balance');
const STATES = {
  visible: 'toBeVisible()',
  enabled: 'toBeEnabled()',
  disabled: 'toBeDisabled()',
  checked: 'toBeChecked()',
  unchecked: 'not.toBeChecked()',
  focused: 'toBeFocused()',
};

/** What must not happen needs time in which it could. A judge is slow enough; a replay is not. */
const WAIT_FOR_EFFECTS = 'await settled(2000);\n';

const count = { target, count: z.int().min(0) };
const state = { target, state: z.enum(Object.keys(STATES) as (keyof typeof STATES)[]) };

/** Our own verifications. Playwright MCP's lose the value that they checked, so they could not be replayed. */
export const VERIFY_TOOLS: Tool[] = [
  verifyTool('verify_text', 'Verify the text of a visible element.', expected, async (args, session) => {
    const matcher = args.equals === undefined ? 'toMatch' : 'toBe';
    const wanted = expectation({ ...args, equals: args.equals?.replace(/\s+/g, ' ').trim() }, session);
    return `await expect.poll(() => shownText(${await session.textElement(args.target)})).${matcher}(${wanted});`;
  }),
  verifyTool('verify_value', 'Verify the value of a form field.', expected, async (args, session) => {
    return `await expect(${await session.element(args.target)}).toHaveValue(${expectation(args, session)});`;
  }),
  verifyTool('verify_state', 'Verify the state of an element.', state, async (args, session) => {
    return `await expect(${await session.element(args.target)}).${STATES[args.state]};`;
  }),
  verifyTool('verify_count', 'Verify how many visible elements match.', count, countCode),
  verifyTool('verify_absent', 'Verify that no visible element matches.', { target }, (args, session) =>
    countCode({ ...args, count: 0 }, session),
  ),
  verifyTool('verify_url', "Verify the page's path.", { path: z.string() }, async ({ path }, session) => {
    return `await expect(page).toHaveURL(${session.code.value(session.pathOf(path))});`;
  }),
  verifyTool(
    'verify_no_console_errors',
    'Verify that there was no console error or uncaught exception since the assertion started.',
    {},
    async () => `${WAIT_FOR_EFFECTS}expect(errors).toEqual([]);`,
  ),
  sessionTool(
    'remember_number',
    'Note the one number in an element, before acting, for verify_number_change.',
    { name: numberName, target },
    async (args, session) => {
      session.requireOnApp();
      const code = `before.${args.name} = await numberIn(${await session.textElement(args.target)});`;
      const value = await orToolError(session.run(`return ${code}`));
      session.steps.push({ kind: 'reading', code });
      return textResult(`${args.name} is ${String(value)}.`);
    },
  ),
  verifyTool(
    'verify_number_change',
    'Verify by how much a remembered number has changed.',
    { name: numberName, target, by: z.number() },
    async ({ name, by, ...args }, session) => {
      if (typeof (await session.run(`return before.${name};`)) !== 'number')
        throw new ToolError(`Call remember_number for "${name}" first.`);
      const digits = Math.max(6, (by.toFixed(9).replace(/0+$/, '').split('.')[1]?.length ?? 0) + 1);
      const now = `(await numberIn(${await session.textElement(args.target)}).catch(() => NaN))`;
      const wait = by === 0 ? 'await page.waitForTimeout(2000);\n' : '';
      return `${wait}await expect.poll(async () => ${now} - before.${name}).toBeCloseTo(${by}, ${digits});`;
    },
  ),
  verifyTool(
    'verify_measurement',
    'Verify a read-only JavaScript expression that is true if the page is right, such as `document.documentElement.scrollWidth <= innerWidth`. Use querySelector: getElementById and localStorage count as changes.',
    { expression: z.string().min(1) },
    async ({ expression }, session) => {
      const measurement = `measure(page, ${session.code.value(expression)})`;
      const value = await orToolError(session.run(`return ${measurement};`));
      // A piece of the signer's key would slip past the masking.
      const shown = session.app.context.chain ? typeof value : clip(JSON.stringify(value) ?? 'undefined', 2000);
      if (typeof value !== 'boolean') throw new ToolError(`The expression must be true or false. It is ${shown}.`);
      return `await expect.poll(() => ${measurement}).toBe(true);`;
    },
  ),
];

function verifyTool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  codeFor: Handler<Shape, string>,
): Tool {
  return sessionTool(name, description, shape, async (args, session) => {
    session.requireOnApp();
    const code = await codeFor(args, session);
    return report(session, { kind: 'verification', code, isNegative: code.startsWith(WAIT_FOR_EFFECTS) });
  });
}

async function countCode(args: { target: string; count: number }, session: AssertionSession): Promise<string> {
  return `${args.count === 0 ? WAIT_FOR_EFFECTS : ''}await expect(${await session.locator(args.target)}.filter({ visible: true })).toHaveCount(${args.count});`;
}

export function expectation(
  { equals, matches }: { equals?: string; matches?: string },
  { code }: AssertionSession,
): string {
  if ((equals === undefined) === (matches === undefined)) throw new ToolError('Give either "equals" or "matches".');
  if (matches === undefined) return code.value(equals);
  const pattern = code.pattern(matches);
  if (new RegExp(matches).test(''))
    throw new ToolError('The pattern matches the empty text, so it would verify nothing.');
  return pattern;
}

export async function report(session: AssertionSession, step: Step, isOfPage = true): Promise<ToolResult> {
  const { held, observed } = await session.verify(step, isOfPage);
  return textResult(held ? 'HELD' : `FAILED\n${observed}`);
}

function orToolError<Value>(work: Promise<Value>): Promise<Value> {
  return work.catch((error: unknown) => {
    throw new ToolError(plain(messageOf(error)).split('\n')[0]);
  });
}
