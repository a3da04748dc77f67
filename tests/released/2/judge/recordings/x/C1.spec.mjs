// vitest-harness recording: formatVersion 2, assertion 1e43b3717ca7b116
// Made from a judge's steps. You may edit it; keep the line above.
import { expect, test } from "@playwright/test";
import { numberIn, watch } from "./helpers.mjs";

test("C1: Add raises the count by one.", async ({ page }) => {
  const { act, check, seen } = watch(() => page);
  const before = {};

  await act("opened /", async () => {
    await page.goto("/");
  });
  await check("read the number in #count", async () => {
    before.count = await seen(numberIn(page.locator("#count")));
  });
  await act("clicked the button \"Add\"", async () => {
    await page.getByRole("button", { name: "Add" }).click();
  });
  await check("checked that the number in #count has changed by 1", async () => {
    await expect.poll(async () => (await seen(numberIn(page.locator("#count")).catch(() => NaN))) - before.count).toBeCloseTo(1, 6);
  });
});
