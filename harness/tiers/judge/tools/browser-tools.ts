import { z } from 'zod';
import type { AssertionSession } from '../session/assertion-session.js';
import { allowsScreenshot } from '../session/screenshots.js';
import { ToolError } from '../steps/code.js';
import type { Step } from '../steps/step.js';
import type { Target } from '../steps/target.js';
import { awaitEffects, perform } from './perform.js';
import { takeSnapshot } from './snapshot.js';
import { readingTool, sessionTool, target, textResult, type Described, type Handler, type Tool } from './tool.js';

const url = z.string();
const pixels = z.int().min(100).max(4000);
const size = { width: pixels, height: pixels };
const wait = { time: z.number().positive().max(30) };
const click = { target, doubleClick: z.boolean().optional() };
const drag = { startTarget: target, endTarget: target };
const select = { target, values: z.array(z.string()) };
const typing = {
  target,
  text: z.string(),
  submit: z.boolean().optional().describe('then presses Enter'),
  slowly: z.boolean().optional().describe('key by key, after what is there'),
};
const scroll = {
  target: target.optional(),
  by: z.int().optional().describe('pixels down, with the wheel over the target'),
};
const dialog = { accept: z.boolean(), promptText: z.string().optional() };
const fieldSchema = z.object({
  target,
  type: z.enum(['textbox', 'checkbox', 'radio', 'combobox', 'slider']),
  value: z.string().describe('"true" or "false" for a checkbox; the text of the option for a combobox'),
});

/** Only what a user of the app could do. Nothing here runs code in the page, touches this machine's files or rewrites traffic. */
export const BROWSER_TOOLS: Tool[] = [
  sessionTool('browser_navigate', 'Open a path of the app.', { url }, async (args, session) => {
    const path = session.pathOf(args.url);
    const words = `opened ${session.code.filled(args.url) === args.url ? path : args.url}`;
    const result = await perform(
      session,
      session.step('move', words, `await page.goto(${session.pathCode(args.url)});`),
    );
    const status = session.support.observer.navigationOf(session.page).document?.status();
    if (status === undefined || status < 400) return result;
    session.requests.push(`GET ${path} ${status}`);
    return textResult(`The status is ${status}.`);
  }),
  stepTool('move', 'browser_navigate_back', 'Go back one page.', {}, async () => [
    'went back one page',
    'await page.goBack();',
  ]),
  sessionTool('browser_reload', 'Reload the page, to see what the server has kept.', {}, (_, session) =>
    perform(session, session.step('move', 'reloaded the page', 'await page.reload();')),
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
    const result = await perform(session, step);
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
  stepTool('action', 'browser_focus', 'Focus an element, with no click.', { target }, async (args, session) => {
    const element = await session.element(args.target);
    return [`focused ${element.words}`, `await requireReachable(${element});\nawait ${element}.focus();`];
  }),
  stepTool('move', 'browser_scroll', 'Scroll an element into view, or scroll by some pixels.', scroll, scrolling),
  sessionTool('browser_drag', 'Drag one element to another.', drag, async (args, session) => {
    const [from, to] = [await session.element(args.startTarget), await session.element(args.endTarget)];
    const before = await placeOf(from, session);
    const words = `dragged ${from.words} to ${to.words}`;
    const result = await perform(session, session.step('action', words, `await dragSlowly(${from}, ${to});`));
    if (session.dialog || (await placeOf(from, session)) !== before) return result;
    return textResult('The drag moved nothing: the element is where it was.');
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
  stepTool('action', 'browser_type', 'Fill a field.', typing, async (args, session) => {
    const field = await session.element(args.target);
    const [words, code] = typingOf(field, args.text, session, args.slowly);
    return args.submit ? [`${words} and pressed Enter`, `${code}\nawait ${field}.press("Enter");`] : [words, code];
  }),
  sessionTool('browser_fill_form', 'Fill several fields.', { fields: z.array(fieldSchema) }, async (args, session) => {
    for (const field of args.fields) {
      if (session.dialog) throw new ToolError('A dialog opened before the last field was filled.');
      const [words, code] = await fillingOf(field, session);
      await perform(session, session.step('action', words, code));
    }
    return textResult('');
  }),
  sessionTool(
    'browser_handle_dialog',
    "Answer the browser's own dialog, such as confirm().",
    dialog,
    async (args, session) => {
      const opener = session.steps.at(-1);
      if (!session.dialog) throw new ToolError('No dialog is open.');
      session.dialog = undefined;
      session.hasActed = true;
      const promptText = args.promptText && session.code.filled(args.promptText);
      const result = await session.callBrowser('browser_handle_dialog', { ...args, promptText });
      if (!opener || result.isError) return result;
      // A test must say how it answers before the step that opens the dialog.
      const words = `, and ${args.accept ? 'accepted' : 'dismissed'} the dialog`;
      opener.dialogs = [...(opener.dialogs ?? []), session.code.value(args.accept && (args.promptText ?? true))];
      opener.text += ` + ${session.code.value(words)}`;
      session.support.steps.all.at(-1)!.text += words;
      session.settling = session.settling.then(() => session.run('await settled();'));
      await awaitEffects(session, []);
      return textResult('');
    },
  ),
  readingTool(
    'browser_snapshot',
    'Read the whole page as an accessibility tree, with a ref for each element.',
    {},
    async (_, session) => {
      const snapshot = await takeSnapshot(session);
      session.hasActed = false;
      return textResult(snapshot ?? 'The page cannot be read.', snapshot === undefined);
    },
  ),
  mcpTool('browser_console_messages', "Read the page's console.", { level: 'info' }),
  mcpTool('browser_network_requests', "List the page's requests.", { static: false }),
  readingTool(
    'browser_take_screenshot',
    'Look at the page.',
    { fullPage: z.boolean().optional() },
    async (args, session) => {
      if (!(await allowsScreenshot(session)))
        throw new ToolError("The page shows the signer's key, or cannot be read, so no screenshot is taken.");
      const result = await session.callBrowser('browser_take_screenshot', { ...args, type: 'png', scale: 'css' });
      session.sawScreenshot ||= !result.isError && session.isOnApp;
      return result;
    },
  ),
];

function mcpTool(name: string, description: string, fixedArgs: object): Tool {
  return readingTool(name, description, {}, (_, session) => session.callBrowser(name, fixedArgs));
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
  return sessionTool(name, description, shape, async (args, session) => {
    const [words, code] = await stepFor(args, session);
    return perform(session, session.step(kind, words, code));
  });
}

/** Where an element is in its document and in its parent, which scrolling does not change. */
function placeOf(element: Target, session: AssertionSession): Promise<unknown> {
  return session.run(`return ${element}.evaluateAll(([each]) => {
    const place = [each?.offsetLeft, each?.offsetTop, each?.getAttribute('style') ?? '', each?.textContent];
    for (let node = each; node?.parentElement; node = node.parentElement) place.push([...node.parentElement.children].indexOf(node));
    return place.join();
  });`);
}

async function scrolling(args: { target?: string; by?: number }, session: AssertionSession): Promise<Described> {
  const element = args.target === undefined ? undefined : await session.element(args.target);
  if (args.by === undefined) {
    if (!element) throw new ToolError('Give "target" or "by".');
    return [`scrolled to ${element.words}`, `await ${element}.scrollIntoViewIfNeeded();`];
  }
  const centre = 'await page.mouse.move(page.viewportSize().width / 2, page.viewportSize().height / 2);';
  const code = `${element ? `await ${element}.hover();` : centre}\nawait page.mouse.wheel(0, ${args.by});`;
  return [`scrolled ${element?.words ?? 'the page'} by ${args.by} px`, code];
}

function typingOf(field: Target, text: string, { code }: AssertionSession, slowly = false): Described {
  const typed = slowly
    ? `pressSequentially(${code.value(text)}, { delay: 20, timeout: 30000 })`
    : `fill(${code.value(text)})`;
  return [`typed "${text}" into ${field.words}`, `await requireReachable(${field});\nawait ${field}.${typed};`];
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
