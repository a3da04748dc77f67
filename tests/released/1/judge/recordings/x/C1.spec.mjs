// vitest-harness recording: formatVersion 1, assertion 1e43b3717ca7b116
// Made from a judge's steps. You may edit it; keep the line above.
import { expect, test } from "@playwright/test";

test("C1: Add raises the count by one.", async ({ page }) => {
  const before = {};
  const errors = watchErrors(page);
  const settled = watchRequests(page);

  await page.goto("/");
  await settled();
  before.count = await numberIn(page.locator("#count"));
  await page.getByRole("button", { name: "Add" }).click();
  await settled();
  await expect.poll(async () => (await numberIn(page.locator("#count")).catch(() => NaN)) - before.count).toBeCloseTo(1, 6);
  await settled(2000);
  expect(errors).toEqual([]);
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

/** The one number in an element's text, such as -1234.5 in "-$1,234.50". */
async function numberIn(locator) {
  const text = await locator.filter({ visible: true }).innerText();
  const numbers = text.match(/[-−]?\p{Sc}?\d+(,\d{3})*(\.\d+)?/gu) ?? [];
  if (numbers.length !== 1) throw new Error('Expected exactly one number in ' + JSON.stringify(text));
  return Number(numbers[0].replace('−', '-').replace(/[^-\d.]/g, ''));
}

function watchErrors(page) {
  const errors = [];
  page.on('pageerror', (error) => errors.push(String(error)));
  page.on('console', (message) => {
    if (message.type() === 'error' && !message.location().url.endsWith('/favicon.ico')) errors.push(message.text());
  });
  return errors;
}
