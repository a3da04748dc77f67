// These functions are sent to the browser as text, so each must stand alone.

declare global {
  interface Window {
    __harnessTimers?: Set<number>;
  }
}

/** Keeps count of short timers, since an error often follows one. A delay used over and over is a clock or a poll. */
export function trackTimers(): void {
  const pending = (window.__harnessTimers = new Set<number>());
  const fired = new Map<number, number>();
  const { setTimeout: set, clearTimeout: clear } = window;
  window.setTimeout = function (handler: TimerHandler, delay = 0, ...args: unknown[]): number {
    const id = set(handler, delay, ...args) as unknown as number;
    if (delay > 2000 || (fired.get(delay) ?? 0) >= 3) return id;
    pending.add(id);
    set(() => pending.delete(id) && fired.set(delay, (fired.get(delay) ?? 0) + 1), delay);
    return id;
  } as typeof window.setTimeout;
  window.clearTimeout = function (id?: number): void {
    if (id !== undefined) pending.delete(id);
    clear(id);
  } as typeof window.clearTimeout;
}

/** Resolves once the page has had time to run what was queued, with the number of timers that are still to fire. */
export function pendingTimers(): Promise<number> {
  return new Promise((resolve) => {
    requestIdleCallback(() => resolve(window.__harnessTimers?.size ?? 0), { timeout: 500 });
  });
}

/** The text that a person could read. Error overlays of dev servers are in shadow roots. */
export function visibleText(): string {
  const textOf = (element: Element): string => {
    if (getComputedStyle(element).display === 'contents') return [...element.children].map(textOf).join(' ');
    // Of an element that is not rendered, innerText gives the source text.
    return element instanceof HTMLElement && element.checkVisibility({ opacityProperty: true })
      ? element.innerText
      : '';
  };
  const shadowTexts = (root: ParentNode): string[] =>
    [...root.querySelectorAll('*')].flatMap(({ shadowRoot }) =>
      shadowRoot ? [...[...shadowRoot.children].map(textOf), ...shadowTexts(shadowRoot)] : [],
    );
  const texts = document.body ? [textOf(document.body), ...shadowTexts(document)] : [];
  return texts.join(' ').replace(/\s+/g, ' ').trim();
}
