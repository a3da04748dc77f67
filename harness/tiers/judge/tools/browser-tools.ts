import { z } from 'zod';
import type { AssertionSession } from '../session/assertion-session.js';
import { ToolError } from '../steps/code.js';
import type { Step } from '../steps/step.js';
import type { Target } from '../steps/target.js';
import { perform, performCode, takeSnapshot } from './perform.js';
import { sessionTool, target, textResult, type Described, type Handler, type Tool } from './tool.js';

const url = z.string();
const pixels = z.int().min(100).max(4000);
const size = { width: pixels, height: pixels };
const wait = { time: z.number().positive().max(30) };
const click = { target, doubleClick: z.boolean().optional() };
const drag = { startTarget: target, endTarget: target };
const select = { target, values: z.array(z.string()) };
const typing = { target, text: z.string(), submit: z.boolean().optional() };
const dialog = { accept: z.boolean(), promptText: z.string().optional() };
const fieldSchema = z.object({
  target,
  type: z.enum(['textbox', 'checkbox', 'radio', 'combobox', 'slider']),
  value: z.string().describe('"true" or "false" for a checkbox; the text of the option for a combobox'),
});

/**
 * The part of Playwright MCP that does only what a user of the app could. Left out is all that runs code in the page,
 * touches this machine's files or rewrites traffic.
 */
export const BROWSER_TOOLS: Tool[] = [
  sessionTool('browser_navigate', 'Open a path of the app.', { url }, (args, session) => {
    const path = session.pathOf(args.url);
    const code = `await page.goto(${session.code.value(path)});`;
    return perform(session, 'browser_navigate', { url: session.app.origin + path }, [
      session.step('move', `opened ${path}`, code),
    ]);
  }),
  stepTool('move', 'browser_navigate_back', 'Go back one page.', {}, async () => [
    'went back one page',
    'await page.goBack();',
  ]),
  sessionTool('browser_reload', 'Reload the page, to see what the server has kept.', {}, (_, session) =>
    performCode(session, session.step('move', 'reloaded the page', 'await page.reload();')),
  ),
  stepTool('move', 'browser_resize', 'Set the size of the viewport.', size, async (args, { code }) => {
    return [`made the window ${args.width} by ${args.height} px`, `await page.setViewportSize(${code.value(args)});`];
  }),
  stepTool('move', 'browser_wait_for', 'Wait some seconds. Verifications wait by themselves.', wait, async (args) => {
    return [`waited ${args.time} s`, `await page.waitForTimeout(${Math.round(args.time * 1000)});`];
  }),
  sessionTool('browser_click', 'Click an element.', click, async (args, session) => {
    const element = await session.element(args.target);
    const kind = (await isPlainLink(element, session)) ? 'move' : 'action';
    const [verb, method] = args.doubleClick ? ['double-clicked', 'dblclick'] : ['clicked', 'click'];
    const step = session.step(kind, `${verb} ${element.words}`, `await ${element}.${method}();`, {
      target: element.code,
    });
    const [page, before] = [session.page, session.page.url()];
    const tabs = page.context().pages().length;
    const { traffic } = session.support.observer;
    const { writes } = traffic;
    const result = await perform(session, 'browser_click', args, [step]);
    const hasWritten = traffic.writes > writes;
    // A link that leads nowhere, or writes on the way, is a button.
    if (kind === 'move' && (hasWritten || (page.url() === before && page.context().pages().length === tabs)))
      step.kind = 'action';
    return result;
  }),
  stepTool('action', 'browser_hover', 'Hover over an element.', { target }, async (args, session) => {
    const element = await session.element(args.target);
    return [`hovered over ${element.words}`, `await ${element}.hover();`];
  }),
  stepTool('action', 'browser_drag', 'Drag one element to another.', drag, async (args, session) => {
    const [from, to] = [await session.element(args.startTarget), await session.element(args.endTarget)];
    return [`dragged ${from.words} to ${to.words}`, `await ${from}.dragTo(${to});`];
  }),
  stepTool(
    'action',
    'browser_press_key',
    'Press a key, such as Tab or Enter.',
    { key: z.string() },
    async ({ key }, { code }) => [`pressed ${key}`, `await page.keyboard.press(${code.value(key)});`],
  ),
  stepTool('action', 'browser_select_option', 'Choose options of a select.', select, async (args, session) => {
    const field = await session.element(args.target);
    return [
      `chose "${args.values.join('", "')}" in ${field.words}`,
      `await ${field}.selectOption(${session.code.value(args.values)});`,
    ];
  }),
  stepTool('action', 'browser_type', 'Fill a field; `submit` then presses Enter.', typing, async (args, session) => {
    const field = await session.element(args.target);
    const [words, code] = typingOf(field, args.text, session);
    return args.submit ? [`${words} and pressed Enter`, `${code}\nawait ${field}.press("Enter");`] : [words, code];
  }),
  sessionTool('browser_fill_form', 'Fill several fields.', { fields: z.array(fieldSchema) }, async (args, session) => {
    const steps: Step[] = [];
    for (const field of args.fields) steps.push(session.step('action', ...(await fillingOf(field, session))));
    const fields = args.fields.map((field) => ({ ...field, name: field.target }));
    return perform(session, 'browser_fill_form', { fields }, steps);
  }),
  sessionTool('browser_handle_dialog', 'Answer an open dialog.', dialog, async (args, session) => {
    session.hasOpenDialog = false;
    const result = await perform(session, 'browser_handle_dialog', args, []);
    // A test must say how it answers before the step that opens the dialog.
    const opener = session.steps.at(-1);
    const answer = session.code.value(args.accept && (args.promptText ?? true));
    if (!opener || result.isError) return result;
    const words = `, and ${args.accept ? 'accepted' : 'dismissed'} the dialog`;
    opener.dialogs = [...(opener.dialogs ?? []), answer];
    opener.text += ` + ${session.code.value(words)}`;
    session.support.steps.all.at(-1)!.text += words;
    return result;
  }),
  sessionTool(
    'browser_snapshot',
    'Read the whole page as an accessibility tree, with a ref for each element.',
    {},
    async (_, session) => {
      const snapshot = await takeSnapshot(session);
      return textResult(snapshot ?? 'The page cannot be read.', snapshot === undefined);
    },
  ),
  readTool('browser_console_messages', "Read the page's console.", { level: 'info' }),
  readTool('browser_network_requests', "List the page's requests.", { static: false }),
  sessionTool(
    'browser_take_screenshot',
    'Look at the page.',
    { fullPage: z.boolean().optional() },
    async (args, session) => {
      if (!(await session.allowsScreenshot()))
        throw new ToolError("The page shows the signer's key, or cannot be read, so no screenshot is taken.");
      const result = await session.callBrowser('browser_take_screenshot', { ...args, type: 'png', scale: 'css' });
      session.sawScreenshot ||= !result.isError && session.isOnApp;
      return result;
    },
  ),
];

function readTool(name: string, description: string, fixedArgs: object): Tool {
  return sessionTool(name, description, {}, (_, session) => session.callBrowser(name, fixedArgs));
}

async function isPlainLink(element: Target, session: AssertionSession): Promise<boolean> {
  return Boolean(await session.run(`return ${element}.evaluateAll(([each]) => Boolean(each?.closest('a[href]')));`));
}

function stepTool<Shape extends z.ZodRawShape>(
  kind: Step['kind'],
  name: string,
  description: string,
  shape: Shape,
  stepFor: Handler<Shape, Described>,
): Tool {
  // The code comes first: a ref means something only before the action changes the page.
  return sessionTool(name, description, shape, async (args, session) =>
    perform(session, name, args, [session.step(kind, ...(await stepFor(args, session)))]),
  );
}

function typingOf(field: Target, text: string, { code }: AssertionSession): Described {
  return [`typed "${text}" into ${field.words}`, `await ${field}.fill(${code.value(text)});`];
}

async function fillingOf(
  { target: named, type, value }: z.output<typeof fieldSchema>,
  session: AssertionSession,
): Promise<Described> {
  const field = await session.element(named);
  if (type === 'checkbox' || type === 'radio')
    return [
      `${value === 'true' ? 'ticked' : 'cleared'} ${field.words}`,
      `await ${field}.setChecked(${value === 'true'});`,
    ];
  if (type !== 'combobox') return typingOf(field, value, session);
  return [
    `chose "${value}" in ${field.words}`,
    `await ${field}.selectOption({ label: ${session.code.value(value)} });`,
  ];
}
