import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Download, Response } from '@playwright/test';

const MAX_READ_BYTES = 4 * 1024 * 1024;

export interface DownloadedFile {
  name: string;
  /** Undefined if it did not arrive whole. */
  text: string | undefined;
  /** False where the browser saved what was probably meant as a page, such as HTML with a wrong content type. */
  isIntended: boolean;
}

export async function readDownload(download: Download, response: Response, timeoutMs: number): Promise<DownloadedFile> {
  const { 'content-type': type = '', 'content-disposition': disposition = '' } = response.headers();
  const file = await Promise.race([
    download.path().catch(() => undefined),
    sleep(timeoutMs, undefined, { ref: false }),
  ]);
  const isUntyped = !type || /octet-stream/i.test(type);
  return {
    name: download.suggestedFilename(),
    text: file && (await text(createReadStream(file, { end: MAX_READ_BYTES }))),
    isIntended: !/html/i.test(type) && (!isUntyped || /attachment/i.test(disposition)),
  };
}
