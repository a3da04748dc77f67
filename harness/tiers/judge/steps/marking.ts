import type { Locator } from '@playwright/test';

/** Outlines the visible matches and brings the first into view, for a picture. It gives the function that undoes both. */
export async function mark(subject: Locator): Promise<() => Promise<void>> {
  const elements = subject.filter({ visible: true });
  const scrolls = await elements.evaluateAll((all) => {
    const before: [number, number][] = [];
    for (let box = all[0]?.parentElement; box; box = box.parentElement) before.push([box.scrollLeft, box.scrollTop]);
    all[0]?.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    // An animation leaves the document as it is, and ends by itself if the element no longer matches.
    const outline = { outline: '3px solid #e6007e', outlineOffset: '-1px' };
    for (const element of all) element.animate([outline, outline], { duration: 3000, id: 'harness-mark' });
    return before;
  });
  return () =>
    elements.evaluateAll((all, before) => {
      for (const each of all.flatMap((element) => element.getAnimations()))
        if (each.id === 'harness-mark') each.cancel();
      let box = all[0]?.parentElement;
      for (const [left, top] of before) {
        box?.scrollTo({ left, top, behavior: 'instant' });
        box = box?.parentElement;
      }
    }, scrolls);
}
