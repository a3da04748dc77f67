import type { Download, Request, Response } from '@playwright/test';

/** Where one page has been. */
export class Navigation {
  /** Each address that the page has been at or was sent to, in order. */
  readonly addresses: string[] = [];
  /** The latest request for a document, answered or not. */
  request: Request | undefined;
  /** The response for the document now shown. */
  document: Response | undefined;
  /** The status of the first answer, which may be a redirect. */
  firstStatus: number | undefined;
  download: Download | undefined;
  /** As it is when a dev server has rebuilt its dependencies under the page. */
  wasReloaded = false;
  readonly #documents = new Set<string>();

  arriveAt(url: string): void {
    if (/^https?:/.test(url) && url !== this.addresses.at(-1)) this.addresses.push(url);
  }

  onResponse(response: Response): void {
    const [request, status] = [response.request(), response.status()];
    // Vite's answer for a dependency that it has since optimised again.
    if (status === 504 && request.resourceType() === 'script') this.wasReloaded = true;
    if (request !== this.request) return;
    this.firstStatus ??= status;
    if (status >= 300 && status < 400 && status !== 304) return;
    this.wasReloaded ||= this.#documents.has(response.url());
    this.#documents.add(response.url());
    this.document = response;
  }
}
