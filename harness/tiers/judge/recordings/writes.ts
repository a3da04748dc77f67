import type { Request, Response, Route } from '@playwright/test';
import { isServedOn } from '../../../browser/addresses.js';
import { DROPPED_HEADER } from '../../../browser/observer/observer.js';
import { isWrite } from '../../../browser/observer/traffic.js';
import type { StepSupport } from '../steps/support.js';

type Answer = Parameters<Route['fulfill']>[0];

/** The requests by which a visit's pages change data on the app or its services. */
export class Writes {
  /** Whether the steps have begun to use the app. What is sent before that, such as a login, is let through. */
  isActing = false;
  count = 0;
  readonly #answers = new Map<string, Promise<Answer>>();

  constructor(private readonly ports: string[]) {}

  watch(support: StepSupport): void {
    support.eachContext((context) =>
      context.on('response', (response) => {
        if (!this.#isWrite(response.request())) return;
        this.count++;
        this.#answers.set(endpointOf(response.request()), withoutData(response));
      }),
    );
  }

  /** Answers each write as a server would that stores nothing: with a success that has no data in it. */
  drop(support: StepSupport): void {
    const answer = async (route: Route): Promise<void> => {
      if (!this.#isWrite(route.request())) return route.fallback();
      const success = (await this.#answers.get(endpointOf(route.request()))) ?? { status: 200, body: '' };
      return route.fulfill({ ...success, headers: { ...success.headers, [DROPPED_HEADER]: '1' } });
    };
    support.eachContext((context) => void context.route(() => true, answer).catch(() => {}));
  }

  #isWrite(request: Request): boolean {
    const isRead = !isWrite(request) || request.resourceType() === 'ping';
    return this.isActing && !isRead && isServedOn(request.url(), this.ports);
  }
}

/** A part of the path with a digit in it is taken for an id, which the next replay may not share. */
function endpointOf(request: Request): string {
  return `${request.method()} ${new URL(request.url()).pathname.replace(/[^/]*\d[^/]*/g, '*')}`;
}

/** It keeps the form of a success, so that a page does not fail merely because it cannot parse the answer. */
async function withoutData(response: Response): Promise<Answer> {
  const [status, { location, 'content-type': contentType }] = [response.status(), response.headers()];
  if (status >= 400) return undefined;
  if (status >= 300 && location) return { status: 303, headers: { location } };
  const emptied = (_key: string, value: unknown): unknown =>
    typeof value === 'number' ? 0 : typeof value === 'string' && !/^(ok|success)$/i.test(value) ? '' : value;
  const body = await response.json().then(
    (json) => JSON.stringify(json, emptied),
    () => '',
  );
  return { status, contentType, body };
}
