import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from '@playwright/test';

const REACH_TIMEOUT_MS = 5000;
/** A pointer library starts a drag only after a hold or a few pixels, and finds its target between frames. */
const DRAG_PAUSE_MS = 300;

/** Playwright fills any field that has a size, even one in a closed panel. */
export async function requireReachable(field: Locator): Promise<void> {
  const deadline = performance.now() + REACH_TIMEOUT_MS;
  const isReachable = (): Promise<boolean> =>
    field.evaluate(async (element) => {
      element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
      const { width, height } = await new Promise<DOMRectReadOnly>((resolve) => {
        const watcher = new IntersectionObserver(([entry]) => {
          watcher.disconnect();
          resolve(entry!.intersectionRect);
        });
        watcher.observe(element);
      });
      // The field itself may be clear, under a drawing of it.
      const isClear =
        element.parentElement?.checkVisibility() && !element.parentElement.checkVisibility({ opacityProperty: true });
      return width * height > 0 && !isClear && !element.closest('[inert]');
    });
  while (!(await isReachable())) {
    if (performance.now() > deadline)
      throw new Error('A person could not reach this field: it is hidden, or in a closed panel.');
    await sleep(100);
  }
}

/** Drags as a hand does. Playwright's own drag jumps, which a pointer library takes for no drag. */
export async function dragSlowly(from: Locator, to: Locator): Promise<void> {
  const { mouse } = from.page();
  const centreOf = async (element: Locator): Promise<[number, number]> => {
    const box = await element.boundingBox();
    if (!box) throw new Error('An end of the drag is not visible.');
    return [box.x + box.width / 2, box.y + box.height / 2];
  };
  await from.hover();
  const [x, y] = await centreOf(from);
  await mouse.down();
  try {
    await sleep(DRAG_PAUSE_MS);
    await mouse.move(x + 10, y + 10, { steps: 5 });
    await to.scrollIntoViewIfNeeded();
    await mouse.move(...(await centreOf(to)), { steps: 20 });
    await sleep(DRAG_PAUSE_MS);
  } finally {
    await mouse.up();
  }
}
