import type { BrowserContext, Request, Route } from '@playwright/test';
import { isServedOn } from '../../routes/addresses.js';
import type { StepSupport } from '../steps/support.js';

/** The requests by which a visit's pages change data on the app or its services. */
export class Writes {
  /** Whether the steps have begun to use the app. What is sent before that, such as a login, is let through. */
  isActing = false;
  count = 0;
  /** Where each write that was answered with a redirect led. */
  readonly #redirects = new Map<string, string>();

  constructor(private readonly ports: string[]) {}

  watch(support: StepSupport): void {
    eachContext(support, (context) =>
      context.on('response', (response) => {
        if (!this.#isWrite(response.request())) return;
        this.count++;
        const { location } = response.headers();
        if (location && response.status() >= 300) this.#redirects.set(new URL(response.url()).pathname, location);
      }),
    );
  }

  /** Answers each write as a server would that stores nothing: with the same redirect as before, or an empty success. */
  drop(support: StepSupport): void {
    const answer = (route: Route): Promise<void> => {
      if (!this.#isWrite(route.request())) return route.fallback();
      const location = this.#redirects.get(new URL(route.request().url()).pathname);
      return route.fulfill(location ? { status: 303, headers: { location } } : { status: 200, body: '' });
    };
    eachContext(support, (context) => void context.route(() => true, answer).catch(() => {}));
  }

  #isWrite(request: Request): boolean {
    const isRead = ['GET', 'HEAD', 'OPTIONS'].includes(request.method()) || request.resourceType() === 'ping';
    return this.isActing && !isRead && isServedOn(request.url(), this.ports);
  }
}

function eachContext(support: StepSupport, use: (context: BrowserContext) => void): void {
  use(support.first.context());
  support.onContext(use);
}
