// vitest-harness recording: formatVersion 2, assertion 2d726594df482b72
// Made from a judge's steps. You may edit it; keep the line above.
import { expect, test } from "@playwright/test";
import { shownText, watch } from "./helpers.mjs";

test("C2: A note is listed once it is sent.", async ({ page }) => {
  const { act, check, seen } = watch(() => page);
  const unique = "u" + Math.random().toString(16).slice(2, 12);

  await act("opened /", async () => {
    await page.goto("/");
  });
  await act("typed \"" + unique + "\" into the textbox \"Note\" and pressed Enter", async () => {
    await page.getByRole("textbox", { name: "Note" }).fill(unique);
    await page.getByRole("textbox", { name: "Note" }).press("Enter");
  });
  await check("checked that the text of #note is \"Last: " + unique + "\"", async () => {
    await expect.poll(() => seen(shownText(page.locator("#note")))).toBe("Last: " + unique);
  });
});
