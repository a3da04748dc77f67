import { z } from 'zod';
import { messageOf } from '../../system/abort.js';
import { clip, plain } from '../../system/text.js';
import { ToolError } from './code.js';
import type { Examination } from './examination.js';
import type { Step } from './steps.js';
import { say, target, tool, type Tool, type ToolResult } from './tool.js';

const expected = {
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
const LINGER = 'await settled(2000);\n';

/** Our own verifications. Playwright MCP's lose the value that they checked, so they could not be replayed. */
export function verifyTools(current: () => Examination): Tool[] {
  const verify = <Shape extends z.ZodRawShape>(
    name: string,
    description: string,
    shape: Shape,
    codeFor: (args: z.output<z.ZodObject<Shape>>, examination: Examination) => Promise<string>,
  ): Tool =>
    tool(name, description, shape, async (args) => {
      const examination = current();
      examination.requireOnApp();
      const code = await codeFor(args, examination);
      return report(examination, { kind: 'verification', code, isNegative: code.startsWith(LINGER) });
    });

  return [
    verify(
      'verify_text',
      'Verify the text of a visible element.',
      { target, ...expected },
      async (args, examination) => {
        const matcher = args.equals === undefined ? 'toMatch' : 'toBe';
        const wanted = expectation({ ...args, equals: args.equals?.replace(/\s+/g, ' ').trim() }, examination);
        return `await expect.poll(() => shownText(${await examination.holder(args.target)})).${matcher}(${wanted});`;
      },
    ),
    verify(
      'verify_value',
      'Verify the value of a form field.',
      { target, ...expected },
      async (args, examination) =>
        `await expect(${await examination.element(args.target)}).toHaveValue(${expectation(args, examination)});`,
    ),
    verify(
      'verify_state',
      'Verify the state of an element.',
      { target, state: z.enum(Object.keys(STATES) as (keyof typeof STATES)[]) },
      async (args, examination) => `await expect(${await examination.element(args.target)}).${STATES[args.state]};`,
    ),
    verify(
      'verify_count',
      'Verify how many visible elements match.',
      { target, count: z.int().min(0) },
      async (args, examination) =>
        `${args.count === 0 ? LINGER : ''}await expect(${await examination.locator(args.target)}.filter({ visible: true })).toHaveCount(${args.count});`,
    ),
    verify(
      'verify_absent',
      'Verify that no visible element matches.',
      { target },
      async (args, examination) =>
        `${LINGER}await expect(${await examination.locator(args.target)}.filter({ visible: true })).toHaveCount(0);`,
    ),
    verify(
      'verify_url',
      "Verify the page's path.",
      { path: z.string() },
      async ({ path }, examination) =>
        `await expect(page).toHaveURL(${examination.code.value(examination.pathOf(path))});`,
    ),
    verify(
      'verify_no_console_errors',
      'Verify that there was no console error or uncaught exception since the assertion started.',
      {},
      async () => `${LINGER}expect(errors).toEqual([]);`,
    ),
    tool(
      'remember_number',
      'Note the one number in an element, before acting, for verify_number_change.',
      { name: numberName, target },
      async (args) => {
        const examination = current();
        examination.requireOnApp();
        const code = `before.${args.name} = await numberIn(${await examination.holder(args.target)});`;
        const value = await orToolError(examination.run(`return ${code}`));
        examination.steps.push({ kind: 'reading', code });
        return say(`${args.name} is ${String(value)}.`);
      },
    ),
    verify(
      'verify_number_change',
      'Verify by how much a remembered number has changed.',
      { name: numberName, target, by: z.number() },
      async ({ name, by, ...args }, examination) => {
        if (typeof (await examination.run(`return before.${name};`)) !== 'number')
          throw new ToolError(`Call remember_number for "${name}" first.`);
        const digits = Math.max(6, (by.toFixed(9).replace(/0+$/, '').split('.')[1]?.length ?? 0) + 1);
        const now = `(await numberIn(${await examination.holder(args.target)}).catch(() => NaN))`;
        const linger = by === 0 ? 'await page.waitForTimeout(2000);\n' : '';
        return `${linger}await expect.poll(async () => ${now} - before.${name}).toBeCloseTo(${by}, ${digits});`;
      },
    ),
    verify(
      'verify_measurement',
      'Verify a read-only JavaScript expression that is true if the page is right, such as `document.documentElement.scrollWidth <= innerWidth`. Use querySelector: getElementById and localStorage count as changes.',
      { expression: z.string().min(1) },
      async ({ expression }, examination) => {
        const measurement = `measure(page, ${examination.code.value(expression)})`;
        const value = await orToolError(examination.run(`return ${measurement};`));
        // A piece of the signer's key would slip past the masking.
        const shown = examination.stage.context.chain ? typeof value : clip(JSON.stringify(value) ?? 'undefined', 2000);
        if (typeof value !== 'boolean') throw new ToolError(`The expression must be true or false. It is ${shown}.`);
        return `await expect.poll(() => ${measurement}).toBe(true);`;
      },
    ),
  ];
}

export function expectation({ equals, matches }: { equals?: string; matches?: string }, { code }: Examination): string {
  if ((equals === undefined) === (matches === undefined)) throw new ToolError('Give either "equals" or "matches".');
  if (matches === undefined) return code.value(equals);
  const pattern = code.pattern(matches);
  if (new RegExp(matches).test(''))
    throw new ToolError('The pattern matches the empty text, so it would verify nothing.');
  return pattern;
}

export async function report(examination: Examination, step: Step, isOfPage = true): Promise<ToolResult> {
  const { held, observed } = await examination.verify(step, isOfPage);
  return say(held ? 'HELD' : `FAILED\n${observed}`);
}

function orToolError<Value>(work: Promise<Value>): Promise<Value> {
  return work.catch((error: unknown) => {
    throw new ToolError(plain(messageOf(error)).split('\n')[0]);
  });
}
