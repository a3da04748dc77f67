import { z } from 'zod';
import { ToolError } from './code.js';
import type { Examination } from './examination.js';
import { mayPhotograph } from './signer.js';
import type { Step } from './steps.js';
import { target, tool, type Tool, type ToolResult } from './tool.js';

const fieldSchema = z.object({
  target,
  type: z.enum(['textbox', 'checkbox', 'radio', 'combobox', 'slider']),
  value: z.string().describe('"true" or "false" for a checkbox; the text of the option for a combobox'),
});

/**
 * The part of Playwright MCP that does only what a user of the app could. Left out is all that runs code in the page,
 * opens tabs, touches files or rewrites traffic.
 */
export function browserTools(current: () => Examination): Tool[] {
  const look = <Shape extends z.ZodRawShape>(
    name: string,
    description: string,
    shape: Shape,
    fixed: object = {},
  ): Tool => tool(name, description, shape, (args) => current().browser.call(name, { ...args, ...fixed }));

  const act = <Shape extends z.ZodRawShape>(
    kind: Step['kind'],
    name: string,
    description: string,
    shape: Shape,
    codeFor: (args: z.output<z.ZodObject<Shape>>, examination: Examination) => Promise<string>,
  ): Tool =>
    tool(name, description, shape, async (args) => {
      const examination = current();
      // A ref means something only before the action changes the page.
      return perform(examination, name, args, [{ kind, code: await codeFor(args, examination) }]);
    });

  return [
    tool('browser_navigate', 'Open a path of the app.', { url: z.string() }, async ({ url }) => {
      const examination = current();
      const path = examination.pathOf(url);
      const code = `await page.goto(${examination.code.value(path)});`;
      return perform(examination, 'browser_navigate', { url: examination.stage.origin + path }, [
        { kind: 'move', code },
      ]);
    }),
    act('action', 'browser_navigate_back', 'Go back one page.', {}, async () => 'await page.goBack();'),
    act(
      'move',
      'browser_resize',
      'Set the size of the viewport.',
      { width: z.int().min(100).max(4000), height: z.int().min(100).max(4000) },
      async (size, { code }) => `await page.setViewportSize(${code.value(size)});`,
    ),
    act(
      'move',
      'browser_wait_for',
      'Wait some seconds. Verifications wait by themselves.',
      { time: z.number().positive().max(30) },
      async ({ time }) => `await page.waitForTimeout(${Math.round(time * 1000)});`,
    ),
    act(
      'action',
      'browser_click',
      'Click an element.',
      { target, doubleClick: z.boolean().optional() },
      async (args, examination) =>
        `await ${await examination.element(args.target)}.${args.doubleClick ? 'dblclick' : 'click'}();`,
    ),
    act(
      'action',
      'browser_hover',
      'Hover over an element.',
      { target },
      async (args, examination) => `await ${await examination.element(args.target)}.hover();`,
    ),
    act(
      'action',
      'browser_drag',
      'Drag one element to another.',
      { startTarget: target, endTarget: target },
      async (args, examination) =>
        `await ${await examination.element(args.startTarget)}.dragTo(${await examination.element(args.endTarget)});`,
    ),
    act(
      'action',
      'browser_press_key',
      'Press a key, such as Tab or Enter.',
      { key: z.string() },
      async ({ key }, { code }) => `await page.keyboard.press(${code.value(key)});`,
    ),
    act(
      'action',
      'browser_select_option',
      'Choose options of a select.',
      { target, values: z.array(z.string()) },
      async (args, examination) =>
        `await ${await examination.element(args.target)}.selectOption(${examination.code.value(args.values)});`,
    ),
    act(
      'action',
      'browser_type',
      'Fill a field; `submit` then presses Enter.',
      { target, text: z.string(), submit: z.boolean().optional() },
      async (args, examination) => {
        const field = await examination.element(args.target);
        return `await ${field}.fill(${examination.code.value(args.text)});${args.submit ? `\nawait ${field}.press("Enter");` : ''}`;
      },
    ),
    tool('browser_fill_form', 'Fill several fields.', { fields: z.array(fieldSchema) }, async ({ fields }) => {
      const examination = current();
      const steps: Step[] = [];
      for (const field of fields) steps.push({ kind: 'action', code: await fieldCode(field, examination) });
      return perform(
        examination,
        'browser_fill_form',
        { fields: fields.map((field) => ({ ...field, name: field.target })) },
        steps,
      );
    }),
    tool(
      'browser_handle_dialog',
      'Answer an open dialog.',
      { accept: z.boolean(), promptText: z.string().optional() },
      async (args) => {
        const examination = current();
        examination.hasOpenDialog = false;
        const result = await perform(examination, 'browser_handle_dialog', args, []);
        // A test must say how it answers before the step that opens the dialog.
        const opener = examination.steps.at(-1);
        const answer = examination.code.value(args.accept && (args.promptText ?? true));
        if (opener && !result.isError) opener.dialogs = [...(opener.dialogs ?? []), answer];
        return result;
      },
    ),
    look('browser_snapshot', 'Read the page as an accessibility tree, with a ref for each element.', {}),
    look('browser_console_messages', "Read the page's console.", {}, { level: 'info' }),
    look('browser_network_requests', "List the page's requests.", {}, { static: false }),
    tool('browser_take_screenshot', 'Look at the page.', { fullPage: z.boolean().optional() }, async (args) => {
      const examination = current();
      if (!(await mayPhotograph(examination.page, examination.stage.context.chain)))
        throw new ToolError("The page shows the signer's key, or cannot be read, so no screenshot is taken.");
      const result = await examination.browser.call('browser_take_screenshot', { ...args, type: 'png', scale: 'css' });
      examination.sawScreenshot ||= !result.isError && examination.isOnApp;
      return result;
    }),
  ];
}

async function fieldCode(
  { target: field, type, value }: z.output<typeof fieldSchema>,
  examination: Examination,
): Promise<string> {
  const locator = await examination.element(field);
  if (type === 'checkbox' || type === 'radio') return `await ${locator}.setChecked(${value === 'true'});`;
  const literal = examination.code.value(value);
  return type === 'combobox'
    ? `await ${locator}.selectOption({ label: ${literal} });`
    : `await ${locator}.fill(${literal});`;
}

/** Has Playwright MCP do it, keeps the steps if that worked, and shows the page as it then is. */
async function perform(examination: Examination, name: string, args: object, steps: Step[]): Promise<ToolResult> {
  examination.hasTried = true;
  const result = await examination.browser.call(name, args);
  if (result.isError) return result;
  examination.steps.push(...steps);
  await examination.run('await settled();');
  // Uploads are withheld, and an open chooser would block every other tool.
  if (examination.hasOpenFileChooser) await examination.browser.call('browser_file_upload', {});
  examination.hasOpenFileChooser = false;
  const snapshot = await examination.browser.call('browser_snapshot', {});
  // While a dialog is open there is no snapshot, and the action's own result says so.
  return snapshot.isError ? result : snapshot;
}
