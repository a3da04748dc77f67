import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Picture } from '../../browser/picture.js';
import { errorContextOf, type PlaywrightTest } from '../../browser/runner/report.js';
import type { Wallet } from '../provisions.js';
import type { TierContext } from '../tier.js';
import { sha256 } from '../../system/sha256.js';

export function wantsPictures({ keepsPictures, spec }: TierContext): boolean {
  return Boolean(keepsPictures && spec.smoke?.artifacts.screenshots);
}

/** Gives the file's path. A picture cannot be masked, so one of a page that shows a secret is not kept. */
export function keepPicture(picture: Picture | undefined, { logs, redactor, wallet }: TierContext): string | undefined {
  if (!picture || redactor.redact(picture.text) !== picture.text || wallet?.isShownIn(picture.text)) return undefined;
  const name = sha256(picture.image).slice(0, 16);
  const file = path.join(logs, 'pictures', `${name}.jpg`);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, picture.image, 'base64');
  return file;
}

/** Copies a failure's screenshot out of the runner's scratch folder, and says whether there was one to keep. */
export function keepScreenshot(test: PlaywrightTest, target: string, wallet: Wallet | undefined): boolean {
  const file = test.attachments.find(({ name }) => name === 'screenshot')?.path;
  if (!file) return false;
  if (wallet) {
    // A picture cannot be redacted, so the runner's snapshot of the page must be there, and must lack the key.
    const snapshot = errorContextOf(test);
    if (!snapshot.includes('```yaml') || wallet.isShownIn(snapshot)) return false;
  }
  cpSync(file, target);
  return true;
}
