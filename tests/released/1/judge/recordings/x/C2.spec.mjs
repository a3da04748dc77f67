// vitest-harness recording: formatVersion 1, assertion 2d726594df482b72
// Made from a judge's steps. You may edit it; keep the line above.
import { expect, test } from "@playwright/test";

test("C2: A note is listed once it is sent.", async ({ page }) => {
  const unique = "u" + Math.random().toString(16).slice(2, 12);
  const settled = watchRequests(page);

  await page.goto("/");
  await settled();
  await page.getByRole("textbox", { name: "Note" }).fill(unique);
  await page.getByRole("textbox", { name: "Note" }).press("Enter");
  await settled();
  await expect.poll(() => shownText(page.locator("#note"))).toBe("Last: " + unique);
});

/**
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
}

/** The text that the one visible match shows, as it is written: without hidden parts, and before any CSS capitals. */
function shownText(locator) {
  return locator.filter({ visible: true }).evaluateAll((elements) => {
    const textOf = (node) => {
      if (!(node instanceof Element)) return node instanceof Text ? node.data : '';
      const { display, visibility } = getComputedStyle(node);
      if (display === 'none' || visibility !== 'visible' || (display !== 'contents' && !node.checkVisibility())) return '';
      const text = [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes].map(textOf).join('');
      return display.startsWith('inline') && node.tagName !== 'BR' ? text : ' ' + text + ' ';
    };
    return elements.length === 1 ? textOf(elements[0]).replace(/\s+/g, ' ').trim() : null;
  });
}
