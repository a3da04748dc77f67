/** The functions that steps call, as text: a recording carries those that it needs, and imports nothing of ours. */
export const HELPERS = {
  watchRequests: `/**
 * Gives a function that waits, for 5 s at most, until the page's requests have ended. Before checking that something did
 * not happen, give it the time that must also have passed since the last step.
 */
function watchRequests(page) {
  const open = new Set();
  page.on('request', (request) => request.resourceType() !== 'eventsource' && open.add(request));
  page.on('requestfinished', (request) => open.delete(request));
  page.on('requestfailed', (request) => open.delete(request));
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
  page.on('pageerror', (error) => errors.push(String(error)));
  page.on('console', (message) => {
    if (message.type() === 'error' && !message.location().url.endsWith('/favicon.ico')) errors.push(message.text());
  });
  return errors;
}`,
  shownText: `/** The text that the one visible match shows, as it is written: without hidden parts, and before any CSS capitals. */
function shownText(locator) {
  return locator.filter({ visible: true }).evaluateAll((elements) => {
    const textOf = (node) => {
      if (!(node instanceof Element)) return node instanceof Text ? node.data : '';
      const { display, visibility } = getComputedStyle(node);
      if (display === 'none' || visibility !== 'visible' || (display !== 'contents' && !node.checkVisibility())) return '';
      const text = [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes].map(textOf).join('');
      return display.startsWith('inline') && node.tagName !== 'BR' ? text : ' ' + text + ' ';
    };
    return elements.length === 1 ? textOf(elements[0]).replace(/\\s+/g, ' ').trim() : null;
  });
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
  measure: `/** Evaluates an expression in the page. Chromium refuses one that could change anything. */
async function measure(page, expression) {
  const session = await page.context().newCDPSession(page);
  const options = { expression, throwOnSideEffect: true, returnByValue: true, timeout: 2000 };
  const { result, exceptionDetails } = await session.send('Runtime.evaluate', options).finally(() => session.detach());
  if (exceptionDetails) throw new Error(result.description);
  return result.value;
}`,
};
