import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CDPSession, Page } from '@playwright/test';
import { showsKey } from '../chain/exposure.js';
import { readPageText } from '../routes/visit/page-text.js';
import type { TierContext } from '../tier.js';

const TIMEOUT_MS = 3000;

/** A JPEG in base64, with the page's text, by which the harness tells whether it shows a secret. */
export interface Picture {
  image: string;
  text: string;
}

const sessions = new WeakMap<Page, Promise<CDPSession>>();

export function wantsPictures({ keepsPictures, spec }: TierContext): boolean {
  return Boolean(keepsPictures && spec.smoke?.artifacts.screenshots);
}

/** It gives nothing if the page does not answer. */
export function takePicture(page: Page): Promise<Picture | undefined> {
  const take = async (): Promise<Picture> => {
    if (!sessions.has(page)) sessions.set(page, page.context().newCDPSession(page));
    const session = await sessions.get(page)!;
    // `page.screenshot` also waits for fonts and restyles the page.
    const capture = session.send('Page.captureScreenshot', { format: 'jpeg', quality: 60, optimizeForSpeed: true });
    const [{ data: image }, texts] = await Promise.all([capture, readPageText(page, session, true)]);
    return { image, text: texts.join('\n') };
  };
  return Promise.race([take().catch(() => undefined), sleep(TIMEOUT_MS, undefined, { ref: false })]);
}

/** Gives the file's path. A picture cannot be masked, so one of a page that shows a secret is not kept. */
export function keepPicture(picture: Picture | undefined, { logs, redactor, chain }: TierContext): string | undefined {
  if (!picture || redactor.redact(picture.text) !== picture.text || (chain && showsKey(chain, picture.text)))
    return undefined;
  const name = createHash('sha256').update(picture.image).digest('hex').slice(0, 16);
  const file = path.join(logs, 'pictures', `${name}.jpg`);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, picture.image, 'base64');
  return file;
}
