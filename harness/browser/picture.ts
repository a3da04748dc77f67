import { setTimeout as sleep } from 'node:timers/promises';
import type { CDPSession, Page } from '@playwright/test';
import { readPageText } from './page-text.js';

const TIMEOUT_MS = 3000;

/** An image in base64, with the page's text, by which the harness tells whether it shows a secret. */
export interface Picture {
  image: string;
  text: string;
}

const sessions = new WeakMap<Page, Promise<CDPSession>>();

/** It gives nothing if the page does not answer. */
export function takePicture(page: Page, format: 'jpeg' | 'png' = 'jpeg'): Promise<Picture | undefined> {
  const take = async (): Promise<Picture> => {
    if (!sessions.has(page)) sessions.set(page, page.context().newCDPSession(page));
    const session = await sessions.get(page)!;
    // `page.screenshot` also waits for fonts and restyles the page.
    const capture = session.send('Page.captureScreenshot', { format, quality: 60, optimizeForSpeed: true });
    const [{ data: image }, texts] = await Promise.all([capture, readPageText(page, session, true)]);
    return { image, text: texts.join('\n') };
  };
  return Promise.race([take().catch(() => undefined), sleep(TIMEOUT_MS, undefined, { ref: false })]);
}
