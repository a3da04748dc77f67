import type { ConsoleMessage, Frame, Request, WebError } from '@playwright/test';
import { isLoopback } from '../../system/loopback.js';
import { isServedOn } from '../addresses.js';
import { frameOf, isFetch } from './traffic.js';

const UNREACHABLE = /^net::ERR_(NAME|DNS|INTERNET|NETWORK|ADDRESS|CONNECTION|TIMED|PROXY|TUNNEL|SOCKS|SSL|CERT|EMPTY)_/;
/** No third party has such a host. It comes from a slip such as `//api/notes` or `http://${undefined}`. */
const NO_PUBLIC_NAME = /^[\w-]+$/;

export interface ErrorRules {
  /** The ports of the app and its services. With none, the app is whatever the top frame shows. */
  ownPorts?: string[];
  ignoreErrors?: string[];
  /** A status that the page must have. The browser's own line about it is no error. */
  expectedStatus?: number;
}

/** The errors of the observed pages, sorted by whose they are. Each has its kind and its place. */
export class PageErrors {
  readonly exceptions = new Set<string>();
  readonly consoleErrors = new Set<string>();
  /** From frames of other origins and from hosts that cannot be reached, which the app cannot repair. */
  readonly foreign = new Set<string>();
  /** A 401 or 403 to a script's request, which is how a page asks who its user is. One that it mishandles throws. */
  readonly refusals = new Set<string>();
  /** The app's own errors in their order, each as its bare message. */
  readonly messages: string[] = [];
  /** For each address, whether only foreign frames have loaded it. */
  readonly #isForeign = new Map<string, boolean>();
  readonly #documents = new Set<string>();
  /** The addresses that scripts have asked for data. */
  readonly #fetched = new Set<string>();
  readonly #streams = new Set<string>();

  constructor(private readonly rules: ErrorRules) {}

  /** The browser asks for a favicon by itself. */
  ignores(...texts: string[]): boolean {
    const patterns = (this.rules.ignoreErrors ?? []).map((pattern) => new RegExp(pattern, 'm'));
    return texts.some((text) => /^\S+\/favicon\.ico$/.test(text) || patterns.some((pattern) => pattern.test(text)));
  }

  onRequest(request: Request): void {
    const [url, frame] = [request.url(), frameOf(request)];
    const isDocument = request.isNavigationRequest();
    if (isDocument && !frame?.parentFrame()) this.#documents.add(url);
    if (isFetch(request)) this.#fetched.add(url);
    if (request.resourceType() === 'eventsource') this.#streams.add(url);
    const isForeign = this.#isForeignFrame(frame, isDocument || !frame ? url : frame.url());
    this.#isForeign.set(url, isForeign && this.#isForeign.get(url) !== false);
  }

  onException(event: WebError): void {
    const error = event.error();
    const described = error.stack?.includes(error.message) ? error.stack : error.message;
    this.#keep(this.exceptions, String(error), `Uncaught ${described}`, event.location().url);
  }

  onConsole(message: ConsoleMessage): void {
    if (message.type() !== 'error' && message.type() !== 'assert') return;
    const { url, lineNumber } = message.location();
    const expected = `Failed to load resource: the server responded with a status of ${this.rules.expectedStatus} `;
    // For a reply with no body, the line comes from the browser's error page.
    const isOfPage = this.#documents.has(url) || url.startsWith('chrome-error:');
    if (isOfPage && message.text().startsWith(expected)) return;
    const place = url ? `\n    at ${url}${lineNumber ? `:${lineNumber + 1}` : ''}` : '';
    this.#keep(this.#kindOf(message.text(), url), message.text(), `console.error: ${message.text()}${place}`, url);
  }

  /** The browser logs each request that fails, whether or not the page minds. */
  #kindOf(text: string, url: string): Set<string> {
    const cause = /^Failed to load resource: (?:the server responded with a status of )?(\S+)/.exec(text)?.[1] ?? '';
    if (['401', '403'].includes(cause) && this.#fetched.has(url)) return this.refusals;
    return UNREACHABLE.test(cause) && this.#isThirdParty(url) ? this.foreign : this.consoleErrors;
  }

  /** Data that comes from this machine is the app's own API, on whatever port. */
  #isThirdParty(url: string): boolean {
    if (!/^https?:/.test(url)) return false;
    const { hostname, origin } = new URL(url);
    if (isLoopback(hostname) ? this.#fetched.has(url) || this.#streams.has(url) : NO_PUBLIC_NAME.test(hostname))
      return false;
    if (this.rules.ownPorts) return !isServedOn(url, this.rules.ownPorts);
    return ![...this.#documents].some((document) => document.startsWith(`${origin}/`));
  }

  #isForeignFrame(frame: Frame | undefined, url: string): boolean {
    const parent = frame?.parentFrame();
    if (!/^https?:/.test(url)) return Boolean(parent && this.#isForeignFrame(parent, parent.url()));
    if (this.rules.ownPorts) return !isServedOn(url, this.rules.ownPorts);
    return Boolean(
      parent &&
      !parent
        .page()
        .url()
        .startsWith(`${new URL(url).origin}/`),
    );
  }

  #keep(kind: Set<string>, message: string, error: string, url: string): void {
    if (this.ignores(message, error, url)) return;
    const list = this.#isForeign.get(url.split('#')[0]!) ? this.foreign : kind;
    list.add(error);
    if (list === this.exceptions || list === this.consoleErrors) this.messages.push(message);
  }
}
