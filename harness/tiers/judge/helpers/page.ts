import { readFileSync } from 'node:fs';
import type { Locator, Page } from '@playwright/test';

/** The one number in an element's text, such as -1234.5 in "-$1,234.50". */
export async function numberIn(locator: Locator): Promise<number> {
  const text = await locator.filter({ visible: true }).innerText();
  const numbers = text.match(/[-−]?\p{Sc}?\d+(,\d{3})*(\.\d+)?/gu) ?? [];
  if (numbers.length !== 1) throw new Error(`Expected exactly one number in ${JSON.stringify(text)}`);
  return Number(numbers[0].replace('−', '-').replace(/[^-\d.]/g, ''));
}

export interface Reading {
  trim?: boolean;
  /** Whether a select within the element counts, with its chosen option. */
  withChoices?: boolean;
}

export async function shownText(locator: Locator, options?: Reading): Promise<string | null> {
  const texts = await shownTexts(locator, options);
  return texts.length === 1 ? texts[0]! : null;
}

/** The text that each visible match shows, as it is written: without hidden parts, and before any CSS capitals. */
export function shownTexts(locator: Locator, { trim = true, withChoices = false }: Reading = {}): Promise<string[]> {
  return locator.filter({ visible: true }).evaluateAll(
    (elements, options) => {
      const choicesOf = (select: HTMLSelectElement): string =>
        [...select.selectedOptions].map(({ label }) => label).join(', ');
      const textOf = (node: Node, isShown?: boolean): string => {
        if (!(node instanceof Element)) return node instanceof Text && isShown ? node.data : '';
        const { display, visibility } = getComputedStyle(node);
        if (display !== 'contents' && !node.checkVisibility()) return '';
        if (node instanceof HTMLSelectElement && options.withChoices) return ` ${choicesOf(node)} `;
        const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
        const children = assigned.length > 0 ? assigned : [...(node.shadowRoot ?? node).childNodes];
        const text = children.map((child) => textOf(child, visibility === 'visible')).join('');
        if (!options.trim) return node.tagName === 'BR' ? '\n' : text;
        return /^(inline|contents)/.test(display) && node.tagName !== 'BR' ? text : ` ${text} `;
      };
      const ownTextOf = (element: Element): string => {
        if (element instanceof HTMLSelectElement) return choicesOf(element);
        return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement
          ? element.value
          : textOf(element);
      };
      return elements.map(ownTextOf).map((text) => (options.trim ? text.replace(/\s+/g, ' ').trim() : text));
    },
    { trim, withChoices },
  );
}

/** A line for each of the first matches: its tag, its state and its text. */
export async function describeMatches(locator: Locator): Promise<string> {
  const matches = await locator.all();
  const lines = matches.slice(0, 20).map(async (match) => {
    const tag = await match.evaluate((element) =>
      (element.cloneNode() as Element).outerHTML.replace(/<\/[\w-]+>$/, ''),
    );
    return `${tag} ${await stateOf(match)}: ${JSON.stringify(await shownText(match, { withChoices: true }))}`;
  });
  return [`Matches: ${matches.length}`, ...(await Promise.all(lines))].join('\n');
}

export function styleOf(locator: Locator, name: string): Promise<string> {
  return locator.evaluate((element, property) => getComputedStyle(element).getPropertyValue(property), name);
}

/** Such as "visible, enabled, checked". */
export function stateOf(locator: Locator): Promise<string> {
  return locator.evaluate((element) =>
    [
      element.checkVisibility({ visibilityProperty: true }) ? 'visible' : 'hidden',
      element.closest(':disabled, [aria-disabled=true]') ? 'disabled' : 'enabled',
      ...(element.matches(':checked, [aria-checked=true]') ? ['checked'] : []),
      ...(element.matches(':focus') ? ['focused'] : []),
    ].join(', '),
  );
}

/** Answers the next dialogs in order: true accepts, false dismisses, and a text is typed in. */
export function answerDialogs(page: Page, [answer, ...rest]: (boolean | string)[]): void {
  page.once('dialog', (dialog) => {
    if (rest.length > 0) answerDialogs(page, rest);
    (answer === false ? dialog.dismiss() : dialog.accept(answer === true ? undefined : answer)).catch(() => {});
  });
}

export function fileText(folder: string, file: string): string {
  return readFileSync(`${folder}/${file}`, 'utf8');
}

/** Evaluates an expression in the page. Chromium refuses one that could change anything. */
export async function measure(page: Page, expression: string): Promise<unknown> {
  const session = await page.context().newCDPSession(page);
  const options = { expression, throwOnSideEffect: true, returnByValue: true, timeout: 2000 };
  const { result, exceptionDetails } = await session.send('Runtime.evaluate', options).finally(() => session.detach());
  if (exceptionDetails) throw new Error(result.description);
  return result.value;
}

/** The value of each expression that has one. */
export async function valuesOf(page: Page, expressions: string[]): Promise<string> {
  const describe = (expression: string): Promise<string> =>
    measure(page, expression).then(
      (value) => `${expression} is ${JSON.stringify(value)}`,
      () => '',
    );
  return (await Promise.all(expressions.map(describe))).filter(Boolean).join('; ');
}

/** True, or else the values that the expression compared. */
export async function compare(page: Page, expression: string, sides: string[]): Promise<boolean | string> {
  return (await measure(page, expression)) === true || (await valuesOf(page, sides)) || false;
}

/** Gives files to a file input, or to the chooser that a click on the element opens. */
export async function upload(locator: Locator, files: Parameters<Locator['setInputFiles']>[0]): Promise<void> {
  const isInput = await locator.evaluate(
    (element: HTMLLabelElement) => ((element.control ?? element) as HTMLInputElement).type === 'file',
  );
  if (isInput) return locator.setInputFiles(files);
  const [chooser] = await Promise.all([locator.page().waitForEvent('filechooser'), locator.click()]);
  await chooser.setFiles(files);
}

export interface SavedFile {
  name: string;
  bytes: Buffer;
  text: string;
}

/** The file that the page, or a tab that it opens, saves upon an action. */
export async function downloadBy(page: Page, action: () => Promise<unknown>): Promise<SavedFile> {
  const failure = action().then(
    () => undefined,
    (error: Error) => (error.message.includes('Download is starting') ? undefined : error),
  );
  const saved = await page
    .context()
    .waitForEvent('download', { timeout: 10_000 })
    .catch(() => undefined);
  if (!saved) throw (await failure) ?? new Error('No download started.');
  const bytes = readFileSync(await saved.path());
  return { name: saved.suggestedFilename(), bytes, text: new TextDecoder().decode(bytes) };
}

export function describeFile({ name, bytes, text }: SavedFile): string {
  return `${name}, ${bytes.length} bytes:\n${bytes.includes(0) ? '(not text)' : text}`;
}

/** A tab of the page's user, once it has loaded. It must be on the app. */
export async function tabAt(page: Page, index: number): Promise<Page> {
  const context = page.context();
  const tab = context.pages()[index] ?? (await context.waitForEvent('page'));
  await tab.waitForURL(/^http/);
  const [own, first] = [tab, context.pages()[0]!].map((each) => new URL(each.url()).origin);
  if (own !== first) throw new Error(`The tab is at ${tab.url()}, not on the app.`);
  await tab.bringToFront();
  return tab;
}
