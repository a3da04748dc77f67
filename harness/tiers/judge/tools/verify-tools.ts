import { z } from 'zod';
import { clip } from '../../../system/text.js';
import type { AssertionSession } from '../session/assertion-session.js';
import { ToolError } from '../steps/code.js';
import { describePattern } from '../steps/pattern-words.js';
import { replayCode, type Step } from '../steps/step.js';
import { orToolError } from './perform.js';
import {
  textResult,
  sessionTool,
  target,
  valueName,
  type Described,
  type Handler,
  type Tool,
  type ToolResult,
} from './tool.js';

const expected = {
  target,
  equals: z.string().optional(),
  matches: z.string().optional(),
};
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

const text = { ...expected, untrimmed: z.boolean().optional().describe('Keeps spaces and line breaks as they are') };
const named = { ...expected, name: z.string().min(1).describe('Of the property or attribute') };
const list = { target, texts: z.array(z.string().trim().min(1)).min(1) };
const count = { target, count: z.int().min(0) };
const state = { target, state: z.enum(Object.keys(STATES) as (keyof typeof STATES)[]) };

/** Our own verifications. Playwright MCP's lose the value that they checked, so they could not be replayed. */
export const VERIFY_TOOLS: Tool[] = [
  verifyTool(
    'verify_text',
    'Verify the text of a visible element, or the choice of a select.',
    text,
    async (args, session) => {
      const matcher = args.equals === undefined ? 'toMatch' : 'toBe';
      const wanted = expectation(
        args.untrimmed ? args : { ...args, equals: args.equals && trimmed(args.equals) },
        session,
      );
      const element = await session.textElement(args.target);
      const read = `shownText(${element}${args.untrimmed ? ', { trim: false }' : ', { withChoices: true }'})`;
      return [
        `the text of ${element.words} ${inWords(args)}`,
        `await expect.poll(() => seen(${read})).${matcher}(${wanted});`,
        element,
      ];
    },
  ),
  verifyTool(
    'verify_list',
    'Verify all visible matches, in order: each must contain its text.',
    list,
    async (args, session) => {
      const items = args.texts.map((each) => `expect.stringContaining(${session.code.value(trimmed(each))})`);
      const all = await session.locator(args.target);
      return [
        `${all.plural} contain, in order, "${args.texts.join('", "')}"`,
        `await expect.poll(() => seen(shownTexts(${all}, { withChoices: true }))).toEqual([${items.join(', ')}]);`,
        all,
      ];
    },
  ),
  verifyTool(
    'verify_style',
    "Verify an element's computed style, such as color: rgb(255, 0, 0).",
    named,
    async (args, session) => {
      const [element, name] = [await session.element(args.target), session.code.value(args.name)];
      const visible = `${element}.filter({ visible: true })`;
      return [
        `the ${args.name} of ${element.words} ${inWords(args)}`,
        `await expect(${visible}).toHaveCSS(${name}, ${expectation(args, session)});\nseen(styleOf(${visible}, ${name}));`,
        element,
      ];
    },
  ),
  verifyTool('verify_attribute', 'Verify an attribute of an element.', named, async (args, session) => {
    const [element, name] = [await session.element(args.target), session.code.value(args.name)];
    return [
      `the attribute ${args.name} of ${element.words} ${inWords(args)}`,
      `await expect(${element}).toHaveAttribute(${name}, ${expectation(args, session)});\nseen(${element}.getAttribute(${name}));`,
      element,
    ];
  }),
  verifyTool('verify_value', 'Verify the value of a form field.', expected, async (args, session) => {
    const field = await session.element(args.target);
    return [
      `the value of ${field.words} ${inWords(args)}`,
      `await expect(${field}).toHaveValue(${expectation(args, session)});\nseen(${field}.inputValue());`,
      field,
    ];
  }),
  verifyTool('verify_state', 'Verify the state of an element.', state, async (args, session) => {
    const element = await session.element(args.target);
    return [
      `${element.words} is ${args.state}`,
      `await expect(${element}).${STATES[args.state]};\nseen(stateOf(${element}));`,
      element,
    ];
  }),
  verifyTool('verify_count', 'Verify how many visible elements match.', count, counting),
  verifyTool('verify_absent', 'Verify that no visible element matches.', { target }, (args, session) =>
    counting({ ...args, count: 0 }, session),
  ),
  verifyTool('verify_url', "Verify the page's path.", { path: z.string() }, async ({ path }, session) => {
    const wanted = session.code.filled(path) === path ? session.pathOf(path) : path;
    return [`the page is at ${wanted}`, `await expect(page).toHaveURL(${session.pathCode(path)});\nseen(page.url());`];
  }),
  verifyTool(
    'verify_no_console_errors',
    'Verify that there was no console error or uncaught exception since the assertion started.',
    {},
    async () => ['the console has no error', `${WAIT_FOR_EFFECTS}expect(seen(errors)).toEqual([]);`],
  ),
  verifyTool(
    'verify_event',
    'Verify that an action happened, where it should change nothing: by a request of the page, as "POST /notes 409", or a dialog, as "confirm: Sure?".',
    { matches: z.string() },
    async (args, session) => {
      const pattern = expectation(args, session);
      return [
        `a request or dialog ${inWords(args)}`,
        `await expect.poll(() => events).toContainEqual(expect.stringMatching(${pattern}));\nseen(events.find((event) => ${pattern}.test(event)));`,
      ];
    },
  ),
  sessionTool(
    'remember_number',
    'Note the one number in an element, before acting, for verify_number_change.',
    { name: valueName, target },
    async (args, session) => {
      session.requireOnApp();
      const element = await session.textElement(args.target);
      const code = `before.${args.name} = await seen(numberIn(${element}));`;
      const step = session.step('reading', `read the number in ${element.words}`, code, {
        target: element.code,
        subject: element.code,
      });
      const value = await orToolError(session.run(`${replayCode(step)}\nreturn before.${args.name};`));
      session.steps.push(step);
      return textResult(`${args.name} is ${String(value)}.`);
    },
  ),
  verifyTool(
    'verify_number_change',
    'Verify by how much a remembered number has changed.',
    { name: valueName, target, by: z.number() },
    async ({ name, by, ...args }, session) => {
      if (typeof (await session.run(`return before.${name};`)) !== 'number')
        throw new ToolError(`Call remember_number for "${name}" first.`);
      const digits = Math.max(6, (by.toFixed(9).replace(/0+$/, '').split('.')[1]?.length ?? 0) + 1);
      const element = await session.textElement(args.target);
      const now = `(await seen(numberIn(${element}).catch(() => NaN)))`;
      const code = `await expect.poll(async () => ${now} - before.${name}).toBeCloseTo(${by}, ${digits});`;
      const claim = `the number in ${element.words} has ${by === 0 ? 'not changed' : `changed by ${by}`}`;
      return [claim, by === 0 ? WAIT_FOR_EFFECTS + code : code, element];
    },
  ),
  verifyTool(
    'verify_measurement',
    'Verify a read-only JavaScript expression that is true if the page is right, such as `document.documentElement.scrollWidth <= innerWidth`. Use querySelector: getElementById and localStorage count as changes.',
    { expression: z.string().min(1).max(2000) },
    async ({ expression }, session) => {
      const measurement = `measure(page, ${session.code.value(expression)})`;
      const value = await orToolError(session.run(`return ${measurement};`));
      // A piece of the signer's key would slip past the masking.
      const shown = session.app.context.wallet ? typeof value : clip(JSON.stringify(value) ?? 'undefined', 2000);
      if (typeof value !== 'boolean') throw new ToolError(`The expression must be true or false. It is ${shown}.`);
      const sides = session.app.context.wallet ? [] : comparedIn(expression);
      const claim = `${expression} is true`;
      if (sides.length === 0) return [claim, `await expect.poll(() => seen(${measurement})).toBe(true);`];
      const [whole, parts] = [session.code.value(expression), session.code.value(sides)];
      return [
        claim,
        `await expect.poll(() => compare(page, ${whole}, ${parts})).toBe(true);\nseen(valuesOf(page, ${parts}));`,
      ];
    },
  ),
];

/** What an expression compares, as far as that can be told without parsing it. A piece that is no expression is skipped. */
function comparedIn(expression: string): string[] {
  const sides = expression.split(/\s*(?:&&|\|\||[=!]==?|(?<!=)[<>]=?)\s*(?=(?:[^'"]|'[^']*'|"[^"]*")*$)/);
  return sides.length > 1
    ? sides.filter((side) => /^[^\d'"-]/.test(side) && !/^(true|false|null)$/.test(side)).slice(0, 6)
    : [];
}

function trimmed(words: string): string {
  return words.replace(/\s+/g, ' ').trim();
}

function verifyTool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  claimFor: Handler<Shape, Described>,
): Tool {
  return sessionTool(name, description, shape, async (args, session) => {
    session.requireOnApp();
    const [claim, code, subject] = await claimFor(args, session);
    // A number that has not changed was there to be read.
    const isNegative = code.startsWith(WAIT_FOR_EFFECTS) && name !== 'verify_number_change';
    return report(session, [claim, code], { isNegative, readsPage: true, subject: subject?.code });
  });
}

async function counting(args: { target: string; count: number }, session: AssertionSession): Promise<Described> {
  const all = await session.locator(args.target);
  const visible = `${all}.filter({ visible: true })`;
  const code = `await expect(${visible}).toHaveCount(${args.count});`;
  if (args.count === 0) return [`${all.words} is not shown`, WAIT_FOR_EFFECTS + code];
  return [args.count === 1 ? `${all.words} is shown once` : `the page shows ${args.count} of ${all.plural}`, code, all];
}

function inWords({ equals, matches = '' }: { equals?: string; matches?: string }): string {
  return equals === undefined ? describePattern(matches) : `is "${equals}"`;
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

export async function report(
  session: AssertionSession,
  [claim, code]: Described,
  more?: Partial<Step>,
): Promise<ToolResult> {
  const { held, observed } = await session.verify(session.step('verification', `checked that ${claim}`, code, more));
  return textResult(held ? 'HELD' : `FAILED\n${observed}`);
}
