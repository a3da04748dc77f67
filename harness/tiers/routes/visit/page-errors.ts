import type { ConsoleMessage, Frame, Page, Request, WebError } from '@playwright/test';
import { clip } from '../../../system/text.js';
import { isServedOn } from '../addresses.js';

const MAX_ERRORS = 20;

export interface ErrorRules {
  /** The ports of the app and its services. A frame from anywhere else is not the app's. */
  ownPorts: string[];
  ignoreErrors: string[];
  /** A status that the route must have. The browser's own line about it is no error. */
  expectedStatus?: number;
}

/** The errors of a page, sorted by whose they are. */
export class PageErrors {
  readonly exceptions = new Set<string>();
  readonly consoleErrors = new Set<string>();
  /** From frames of other origins, which the app cannot repair. */
  readonly foreign = new Set<string>();
  /** For each address, whether only foreign frames have loaded it. */
  readonly #isForeign = new Map<string, boolean>();
  readonly #documents = new Set<string>();
  readonly #ignored: RegExp[];

  constructor(
    private readonly page: Page,
    private readonly rules: ErrorRules,
  ) {
    this.#ignored = rules.ignoreErrors.map((pattern) => new RegExp(pattern, 'm'));
    page.on('request', this.#onRequest).on('console', this.#onConsole);
    page.context().on('weberror', this.#onException);
  }

  stop(): void {
    this.page.off('request', this.#onRequest).off('console', this.#onConsole);
    this.page.context().off('weberror', this.#onException);
  }

  readonly #onRequest = (request: Request): void => {
    const [url, frame] = [request.url(), request.frame()];
    const isDocument = request.isNavigationRequest();
    if (isDocument && !frame.parentFrame()) this.#documents.add(url);
    const isForeign = this.#isForeignFrame(frame, isDocument ? url : frame.url());
    this.#isForeign.set(url, isForeign && this.#isForeign.get(url) !== false);
  };

  #isForeignFrame(frame: Frame, url: string): boolean {
    const parent = frame.parentFrame();
    if (!parent) return false;
    return /^https?:/.test(url) ? !isServedOn(url, this.rules.ownPorts) : this.#isForeignFrame(parent, parent.url());
  }

  readonly #onException = (event: WebError): void => {
    if (event.page() !== this.page) return;
    const { message, stack } = event.error();
    this.#keep(this.exceptions, `Uncaught ${stack?.includes(message) ? stack : message}`, event.location().url);
  };

  readonly #onConsole = (message: ConsoleMessage): void => {
    if (message.type() !== 'error' && message.type() !== 'assert') return;
    const { url, lineNumber } = message.location();
    // The browser asks for this by itself.
    if (url.endsWith('/favicon.ico')) return;
    const expected = `Failed to load resource: the server responded with a status of ${this.rules.expectedStatus} `;
    // For a reply with no body, the line comes from the browser's error page.
    const isOfPage = this.#documents.has(url) || url.startsWith('chrome-error:');
    if (isOfPage && message.text().startsWith(expected)) return;
    const place = url ? `\n    at ${url}${lineNumber ? `:${lineNumber + 1}` : ''}` : '';
    this.#keep(this.consoleErrors, `console.error: ${message.text()}${place}`, url);
  };

  #keep(own: Set<string>, error: string, url: string): void {
    const errors = this.#isForeign.get(url.split('#')[0]!) ? this.foreign : own;
    const texts = [error, error.replace(/^(console\.error:|Uncaught) /, ''), url];
    if (this.#ignored.some((pattern) => texts.some((text) => pattern.test(text)))) return;
    if (errors.size < MAX_ERRORS) errors.add(clip(error, 2000));
  }
}
