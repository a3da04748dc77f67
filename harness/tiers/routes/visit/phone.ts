import type { Page } from '@playwright/test';
import type { Defect } from '../../../model/check.js';
import type { Route, Smoke } from '../../../spec/schemas/smoke.js';
import { firstLines } from '../../../system/text.js';
import { PHONE } from '../checks.js';
import { hasRendered } from './grade.js';
import { measureWidth } from './in-page.js';
import type { PageObservation } from './observe.js';

/** Grades a route that was loaded at a phone's width. */
export async function phoneDefect(
  page: Page,
  observed: PageObservation,
  { path }: Route,
  smoke: Smoke,
): Promise<Defect | undefined> {
  const where = `On a phone ${PHONE.width} px wide, ${path}`;
  // An empty page fits any screen.
  if (!hasRendered(observed, smoke)) {
    const details = observed.exceptions.join('\n') || observed.navigationError;
    return { message: `${where} does not render.`, details };
  }
  const { width, overflowing, hasViewport } = await page.evaluate(measureWidth);
  if (width > PHONE.width + 1) {
    return {
      message: `${where} is ${width} px wide, so it scrolls sideways or is cut off.`,
      details: overflowing.length > 0 ? `These reach past the right edge:\n${firstLines(overflowing, 10)}` : undefined,
    };
  }
  if (hasViewport) return undefined;
  return {
    message: `${where} would be laid out for a desktop and shrunk.`,
    details: 'It lacks <meta name="viewport" content="width=device-width, initial-scale=1">.',
  };
}
