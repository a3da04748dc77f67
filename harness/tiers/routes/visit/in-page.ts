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
  const { setTimeout: set, clearTimeout: clear, setInterval: repeat } = window;
  let intervals = 0;
  window.setInterval = function (handler: TimerHandler, delay = 0, ...args: unknown[]): number {
    const id = repeat(handler, delay, ...args) as unknown as number;
    // Only its first tick is waited for.
    if (delay > 1000 || intervals++ >= 20) return id;
    pending.add(id);
    set(() => pending.delete(id), delay);
    return id;
  } as typeof window.setInterval;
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

/**
 * The text that a person could read, the shadow roots of dev servers' error overlays included. A transparent element is
 * unreadable only within the first screen: below it, pages fade content in as it is scrolled to.
 */
export function visibleText(): string {
  const isFaded = (element: Element): boolean =>
    getComputedStyle(element).opacity === '0' && element.getBoundingClientRect().top < innerHeight;
  const textOf = (node: Node): string => {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : '';
    const hasNoBox = getComputedStyle(node).display === 'contents';
    // Of an element that is not rendered, innerText gives the source text.
    if (!hasNoBox && (!node.checkVisibility() || isFaded(node))) return '';
    const isWhole = node instanceof HTMLElement && !hasNoBox && ![...node.querySelectorAll('*')].some(isFaded);
    if (isWhole) return getComputedStyle(node).display === 'inline' ? node.innerText : ` ${node.innerText} `;
    const isShown = getComputedStyle(node).visibility === 'visible';
    return ` ${[...node.childNodes]
      .filter((child) => isShown || child instanceof Element)
      .map(textOf)
      .join('')} `;
  };
  const shadowTexts = (root: ParentNode): string[] =>
    [...root.querySelectorAll('*')].flatMap(({ shadowRoot }) =>
      shadowRoot ? [...[...shadowRoot.children].map(textOf), ...shadowTexts(shadowRoot)] : [],
    );
  const texts = document.body ? [textOf(document.body), ...shadowTexts(document)] : [];
  return texts.join(' ').replace(/\s+/g, ' ').trim();
}

/** How many of these elements are not transparent, by the same rule. Styled inputs are, and still take clicks. */
export function countOpaque(elements: Element[]): number {
  const isOpaque = (element: Element | null): boolean => element?.checkVisibility({ opacityProperty: true }) ?? true;
  return elements.filter(
    (element) =>
      element.getBoundingClientRect().top >= innerHeight ||
      isOpaque(element.matches('input') ? element.parentElement : element),
  ).length;
}

/** The page's width, and the outermost elements that stick out of the screen with no box of their own to scroll in. */
export function measureWidth(): { width: number; overflowing: string[]; hasViewport: boolean } {
  const { body, documentElement: root } = document;
  const overflowingIn = (parent: Element): string[] =>
    [...parent.children].flatMap((element) => {
      const { right } = element.getBoundingClientRect();
      const { overflowX, position } = getComputedStyle(element);
      const id = element.id && `#${element.id}`;
      const name = [element.localName + id, ...[...element.classList].slice(0, 3)].join('.');
      if (position === 'fixed') return [];
      if (right > root.clientWidth + 1) return [`${name} ends at ${Math.round(right)} px`];
      const within = overflowX === 'visible' ? overflowingIn(element) : [];
      const spills = overflowX === 'visible' && element.scrollWidth > root.clientWidth + 1;
      return within.length === 0 && spills ? [`the text of ${name}`] : within;
    });
  const viewport = document.querySelector<HTMLMetaElement>('meta[name="viewport" i]')?.content ?? '';
  return {
    width: Math.max(root.scrollWidth, getComputedStyle(body).overflowX === 'visible' ? 0 : body.scrollWidth),
    overflowing: overflowingIn(body),
    hasViewport: /width\s*=\s*device-width|initial-scale\s*=\s*1/i.test(viewport),
  };
}
