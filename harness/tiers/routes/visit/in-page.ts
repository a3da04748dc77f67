// These functions are sent to the browser as text, so each must stand alone.

declare global {
  interface Window {
    __harnessTimers?: Set<number>;
    __harnessStreams?: Map<object, number>;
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

/** Notes until when each socket, event stream and worker is waited for: its first messages often hold the page's data. */
export function trackStreams(): void {
  const deadlines = (window.__harnessStreams = new Map<object, number>());
  const opened = new Map<string, number>();
  const hotReload = /vite-(hmr|ping)|[/_-]hmr\b|sockjs-node|livereload|browser-sync/i;
  for (const [name, firstMs] of [
    ['WebSocket', 5000],
    ['EventSource', 5000],
    ['Worker', 2000],
  ] as const) {
    const original: new (...args: never[]) => EventTarget = window[name];
    const construct: ProxyHandler<typeof original>['construct'] = (target, args, newTarget) => {
      const stream = Reflect.construct(target, args, newTarget) as EventTarget;
      const address = String(args[0]).split('?')[0]!;
      const times = opened.set(address, (opened.get(address) ?? 0) + 1).get(address)!;
      // One that is opened over and over is reconnecting.
      if (times > 2 || hotReload.test(`${address} ${args[1]}`)) return stream;
      let messages = 0;
      const onMessage = (): void => void (++messages <= 3 && deadlines.set(stream, performance.now() + 1000));
      deadlines.set(stream, performance.now() + firstMs);
      stream.addEventListener('message', onMessage);
      for (const end of ['close', 'error']) stream.addEventListener(end, () => deadlines.delete(stream));
      return stream;
    };
    Reflect.set(window, name, new Proxy(original, { construct }));
  }
}

/** Resolves once the page has had time to run what was queued, with how many timers and streams are still waited for. */
export function pendingWork(): Promise<{ timers: number; streams: number }> {
  return new Promise((resolve) => {
    const report = (): void => {
      const deadlines = [...(window.__harnessStreams?.values() ?? [])];
      const streams = deadlines.filter((deadline) => deadline > performance.now()).length;
      resolve({ timers: window.__harnessTimers?.size ?? 0, streams });
    };
    requestIdleCallback(report, { timeout: 500 });
  });
}

/** Has Chromium lay out what it skips while it is off screen, so that its text can be read. */
export function layOutSkipped(): void {
  for (const element of document.querySelectorAll('*'))
    if (!element.checkVisibility({ contentVisibilityAuto: true })) element.getBoundingClientRect();
}

/** How many of these elements are not transparent within the first screen. Styled inputs are, and still take clicks. */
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
