/** The functions that steps call, as text: a recording carries those that it needs, and imports nothing of ours. */
export const HELPERS = {
  watchRequests: `/**
 * Gives a function that waits, for 5 s at most, until the page's requests have ended. Before checking that something did
 * not happen, give it the time that must also have passed since the last step.
 */
function watchRequests(page) {
  const open = new Set();
  eachContext(page, (context) => {
    context.on('request', (request) => request.resourceType() !== 'eventsource' && open.add(request));
    context.on('requestfinished', (request) => open.delete(request));
    context.on('requestfailed', (request) => open.delete(request));
  });
  let lastStepAt = 0;
  return async (sinceStepMs) => {
    if (sinceStepMs) await new Promise((resolve) => setTimeout(resolve, Math.max(0, lastStepAt + sinceStepMs - Date.now())));
    else lastStepAt = Date.now();
    for (let quiet = 0, waited = 0; quiet < 150 && waited < 5000; waited += 25) {
      await new Promise((resolve) => setTimeout(resolve, 25));
      quiet = open.size > 0 ? 0 : quiet + 25;
    }
    open.clear();
  };
}`,
  numberIn: `/** The one number in an element's text, such as -1234.5 in "-$1,234.50". */
async function numberIn(locator) {
  const text = await locator.filter({ visible: true }).innerText();
  const numbers = text.match(/[-−]?\\p{Sc}?\\d+(,\\d{3})*(\\.\\d+)?/gu) ?? [];
  if (numbers.length !== 1) throw new Error('Expected exactly one number in ' + JSON.stringify(text));
  return Number(numbers[0].replace('−', '-').replace(/[^-\\d.]/g, ''));
}`,
  watchErrors: `function watchErrors(page) {
  const errors = [];
  const keep = (text, url) => {
    const harness = page.context()[Symbol.for('vitest-harness')];
    if (!url.endsWith('/favicon.ico') && !harness?.ignores(text) && !harness?.ignores(url)) errors.push(text);
  };
  eachContext(page, (context) => {
    context.on('weberror', (event) => keep(String(event.error()), event.location?.().url ?? ''));
    context.on('console', (message) => message.type() === 'error' && keep(message.text(), message.location().url));
  });
  return errors;
}`,
  shownText: `async function shownText(locator, options) {
  const texts = await shownTexts(locator, options);
  return texts.length === 1 ? texts[0] : null;
}`,
  shownTexts: `/** The text that each visible match shows, as it is written: without hidden parts, and before any CSS capitals. */
function shownTexts(locator, { trim = true } = {}) {
  return locator.filter({ visible: true }).evaluateAll((elements, trim) => {
    const childrenOf = (node) => {
      const assigned = node.assignedNodes?.() ?? [];
      return assigned.length > 0 ? assigned : [...(node.shadowRoot ?? node).childNodes];
    };
    const textOf = (node, isShown) => {
      if (!(node instanceof Element)) return node instanceof Text && isShown ? node.data : '';
      const { display, visibility } = getComputedStyle(node);
      if (display !== 'contents' && !node.checkVisibility()) return '';
      const text = childrenOf(node).map((child) => textOf(child, visibility === 'visible')).join('');
      if (!trim) return node.tagName === 'BR' ? '\\n' : text;
      return /^(inline|contents)/.test(display) && node.tagName !== 'BR' ? text : ' ' + text + ' ';
    };
    return elements.map((element) => (trim ? textOf(element).replace(/\\s+/g, ' ').trim() : textOf(element)));
  }, trim);
}`,
  answerDialogs: `/** Answers the next dialogs in order: true accepts, false dismisses, and a text is typed in. */
function answerDialogs(page, answers) {
  page.once('dialog', (dialog) => {
    const [answer, ...rest] = answers;
    if (rest.length > 0) answerDialogs(page, rest);
    (answer === false ? dialog.dismiss() : dialog.accept(answer === true ? undefined : answer)).catch(() => {});
  });
}`,
  fileText: `function fileText(folder, file) {
  return process.getBuiltinModule('fs').readFileSync(folder + '/' + file, 'utf8');
}`,
  compare: `/** True, or else the values that the expression compared. */
async function compare(page, expression, sides) {
  if ((await measure(page, expression)) === true) return true;
  const found = sides.map((side) => measure(page, side).then((value) => side + ' is ' + JSON.stringify(value), () => ''));
  return (await Promise.all(found)).filter(Boolean).join('; ').slice(0, 1000) || false;
}`,
  measure: `/** Evaluates an expression in the page. Chromium refuses one that could change anything. */
async function measure(page, expression) {
  const session = await page.context().newCDPSession(page);
  const options = { expression, throwOnSideEffect: true, returnByValue: true, timeout: 2000 };
  const { result, exceptionDetails } = await session.send('Runtime.evaluate', options).finally(() => session.detach());
  if (exceptionDetails) throw new Error(result.description);
  return result.value;
}`,
  upload: `/** Gives files to a file input, or to the chooser that a click on the element opens. */
async function upload(locator, files) {
  if (await locator.evaluate((element) => (element.control ?? element).type === 'file')) return locator.setInputFiles(files);
  const [chooser] = await Promise.all([locator.page().waitForEvent('filechooser'), locator.click()]);
  await chooser.setFiles(files);
}`,
  downloadBy: `/** The file that the page, or a tab that it opens, saves upon an action. */
async function downloadBy(page, action) {
  const failure = action().then(() => {}, (error) => (/Download is starting/.test(error.message) ? undefined : error));
  const saved = await page.context().waitForEvent('download', { timeout: 10000 }).catch(() => undefined);
  if (!saved) throw (await failure) ?? new Error('No download started.');
  const bytes = process.getBuiltinModule('fs').readFileSync(await saved.path());
  return { name: saved.suggestedFilename(), bytes, text: new TextDecoder().decode(bytes) };
}`,
  tabAt: `/** A tab of the page's user, once it has loaded. It must be on the app. */
async function tabAt(page, index) {
  const context = page.context();
  const tab = context.pages()[index] ?? (await context.waitForEvent('page'));
  await tab.waitForURL(/^http/);
  const [own, first] = [tab, context.pages()[0]].map((each) => new URL(each.url()).origin);
  if (own !== first) throw new Error('The tab is at ' + tab.url() + ', not on the app.');
  await tab.bringToFront();
  return tab;
}`,
  harnessOf: `function harnessOf(page) {
  const harness = page.context()[Symbol.for('vitest-harness')];
  if (!harness) throw new Error("This needs the spec's users or mailbox. Run it with: harness validate-semantic SPEC --frozen");
  return harness;
}`,
  eachContext: `/** Calls a function with the page's browser context, and with that of each user who is switched to. */
function eachContext(page, watch) {
  watch(page.context());
  page.context()[Symbol.for('vitest-harness')]?.onContext(watch);
}`,
};
