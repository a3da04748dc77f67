import { expect, test } from '@playwright/test';

test.use({ actionTimeout: 5000 });

// The spec runs this file as ada.
test('keep a note from a file, and keep it private', async ({ page, browser }) => {
  await page.goto('/');
  const file = { name: 'note.txt', mimeType: 'text/plain', buffer: Buffer.from('Water the plants') };
  await page.getByLabel('Or a text file').setInputFiles(file);
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('listitem')).toHaveText(['Water the plants']);
  await page.reload();
  await expect(page.getByRole('listitem')).toHaveText(['Water the plants']);

  const bob = await browser.newPage({ storageState: process.env.HARNESS_STORAGE_STATE_BOB });
  await bob.goto('/');
  await expect(bob.getByText('Logged in as Bob')).toBeVisible();
  await expect(bob.getByRole('listitem')).toHaveCount(0);
});
