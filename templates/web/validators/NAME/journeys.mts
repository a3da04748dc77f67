import { expect, test, type Page } from '@playwright/test';

test.use({ actionTimeout: 5000 });

async function add(page: Page, item: string): Promise<void> {
  await page.getByLabel('Item', { exact: true }).fill(item);
  await page.getByRole('button', { name: 'Add' }).click();
}

test('add an item', async ({ page }) => {
  await page.goto('/');
  await add(page, 'Milk');
  await expect(page.getByRole('listitem')).toHaveText(['Milk']);
  await expect(page.getByText('No items yet')).toBeHidden();
  await page.reload();
  await expect(page.getByRole('listitem')).toHaveText(['Milk']);
});

test('refuse a blank item', async ({ page }) => {
  await page.goto('/');
  await add(page, '   ');
  await add(page, 'Bread');
  await expect(page.getByRole('listitem')).toHaveText(['Bread']);
});
