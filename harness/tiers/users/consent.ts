import type { Frame, Locator, Page } from '@playwright/test';
import { oneLine } from '../../system/text.js';

const TOPIC = /cookie|consent|privacy|tracking|datenschutz/i;
const REFUSAL =
  /^\W*((reject|decline|deny|refuse)\b|(accept |allow |use )?(only )?(strictly )?(necessary|essential|required)\b|(alle )?ablehnen|(tout )?refuser)/i;
const AGREEMENT =
  /^\W*((yes, )?(i )?(accept|agree|allow|understand)\b|(alle )?akzeptieren|(tout )?accepter|aceptar|(got it|ok(ay)?|close|dismiss)\W*$)/i;
const LINKS_TO_NOWHERE = 'a:not([href]), a[href^="#"], a[href^="javascript:"]';
const CLICK_MS = 2000;

/** Answers a dialog that asks for consent, as a person must before the form can be used. Says whether there was one. */
export async function dismissConsent(page: Page): Promise<boolean> {
  const frames = page.frames().filter((frame) => frame.url() !== '');
  for (const answer of frames.flatMap(answersIn)) if (await clickIfShown(answer)) return true;
  return false;
}

/** The answer that agrees to least comes first. */
function answersIn(frame: Frame): Locator[] {
  // Only a part of the page that has no field, so that no button of the login is taken.
  const hasNot = frame.locator('input:not([type=checkbox], [type=hidden])');
  const notices = frame.locator('body, body *', { hasText: TOPIC, hasNot });
  const dialogs = frame.locator('dialog, [role=dialog], [role=alertdialog]', { hasNot });
  const control = (part: Locator, name: RegExp): Locator =>
    part.getByRole('button', { name }).or(part.locator(LINKS_TO_NOWHERE, { hasText: name }));
  return [control(notices, REFUSAL), control(notices.or(dialogs), AGREEMENT)];
}

async function clickIfShown(controls: Locator): Promise<boolean> {
  const control = controls.filter({ visible: true }).first();
  try {
    if (!(await control.isVisible())) return false;
    await control.click({ timeout: CLICK_MS });
    return true;
  } catch {
    return false;
  }
}

/** Why a click does not reach a button, as the end of a sentence about it. */
export async function whyUnclickable(button: Locator): Promise<string> {
  if (await button.isDisabled()) return 'is disabled';
  const cover = await button.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const top = document.elementFromPoint(x + width / 2, y + height / 2);
    if (!top || element.contains(top)) return undefined;
    const shown = document.querySelector('dialog:modal') ?? top;
    return { tag: (shown.cloneNode() as Element).outerHTML.replace(/<\/[\w-]+>$/, ''), text: shown.textContent ?? '' };
  });
  if (!cover) return 'cannot be clicked';
  const text = oneLine(cover.text, 150);
  return `is covered by ${oneLine(cover.tag, 150)}${text && `, which says "${text}"`}`;
}
