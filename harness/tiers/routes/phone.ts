import type { Defect } from '../../model/check.js';
import type { Route, Smoke } from '../../spec/schemas/smoke.js';
import { firstLines } from '../../system/text.js';
import { PHONE } from './checks.js';
import { isOnApp } from './grade.js';
import { measureWidth } from './in-page.js';
import type { Tab } from './tab.js';
import type { Sight } from './visit.js';

/** Grades a route that the tab has loaded at a phone's width. */
export async function phoneDefect(tab: Tab, sight: Sight, { path }: Route, smoke: Smoke): Promise<Defect | undefined> {
  const where = `On a phone ${PHONE.width} px wide, ${path}`;
  // An empty page fits any screen.
  if (!isOnApp(sight) || sight.text.length < smoke.defaults.minBodyTextLength)
    return { message: `${where} does not render.`, details: sight.exceptions.join('\n') || sight.navigationError };
  const { width, culprits, hasViewport } = await tab.page.evaluate(measureWidth);
  if (width > PHONE.width + 1) {
    return {
      message: `${where} is ${width} px wide, so it scrolls sideways or is cut off.`,
      details: culprits.length > 0 ? `These reach past the right edge:\n${firstLines(culprits, 10)}` : undefined,
    };
  }
  if (hasViewport) return undefined;
  return {
    message: `${where} would be laid out for a desktop and shrunk.`,
    details: 'It lacks <meta name="viewport" content="width=device-width, initial-scale=1">.',
  };
}
