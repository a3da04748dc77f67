// What a page may yet do by itself. The trackers are sent to the browser as text, so each must stand alone. This file is
// also part of the recordings' helpers, so it imports nothing of ours.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame, Page } from '@playwright/test';

export interface FutureWork {
  /** How soon something other than a request could change the page. Infinity if nothing could. */
  nextMs: number;
  /** How many short timers are pending. */
  timers: number;
}

const HOT_RELOAD = /vite-(hmr|ping)|@vite\/client|[/_-]hmr\b|hot-reloader|sockjs-node|livereload|browser-sync/i;
/** A frame that is busy, navigating or behind a dialog does not answer. */
const ANSWER_MS = 500;

/** The script that must run before a page's own. */
export const TRACKERS = `(${trackTimers})();(${trackStreams})(${HOT_RELOAD});(${trackFutureWork})(${HOT_RELOAD});`;

declare global {
  interface Window {
    __harnessTimers?: Set<number>;
    __harnessStreams?: Map<object, number>;
    __harnessFutureWork?: () => Promise<FutureWork>;
  }
}

/** Keeps count of short timers, since an error often follows one. A delay used over and over is a clock or a poll. */
function trackTimers(): void {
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
function trackStreams(hotReload: RegExp): void {
  const deadlines = (window.__harnessStreams = new Map<object, number>());
  const opened = new Map<string, number>();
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

/** Notes every timer and stream, however long, and the calls whose end cannot be foreseen. */
function trackFutureWork(hotReload: RegExp): void {
  // A test's own clock replaces these.
  const [now, nextFrame] = [performance.now.bind(performance), requestAnimationFrame.bind(window)];
  const scheduler = Reflect.get(window, 'scheduler') as { postTask<T>(task: () => T, options: object): Promise<T> };
  const postTask = scheduler?.postTask.bind(scheduler);
  const timers = new Map<unknown, { at: number; period?: number }>();
  const streams: { readyState?: number; CLOSED?: number }[] = [];
  const roots: DocumentOrShadowRoot[] = [document];
  let [busyUntil, callbacks] = [0, 0];
  const after = (owner: object | undefined, names: string, note: (result: never, args: unknown[]) => unknown): void => {
    for (const name of names.split(' ')) {
      const original = owner && (Reflect.get(owner, name) as typeof Function | undefined);
      const noted = (result: never, args: unknown[]): never => (note(result, args), result);
      const handler: ProxyHandler<typeof Function> = {
        apply: (target, self, args) => noted(Reflect.apply(target, self, args) as never, args),
        construct: (target, args, newTarget) => noted(Reflect.construct(target, args, newTarget) as never, args),
      };
      if (original) Reflect.set(owner, name, new Proxy(original, handler));
    }
  };
  const busyFor = (ms: number) => (): number => (busyUntil = Math.max(busyUntil, now() + ms));
  after(window, 'setTimeout', (id, [, delay]) => timers.set(id, { at: now() + (Number(delay) || 0) }));
  after(window, 'setInterval', (id, [, delay]) => {
    if (!hotReload.test(new Error('Who asks?').stack ?? '')) timers.set(id, { at: now(), period: Number(delay) || 1 });
  });
  after(window, 'clearTimeout clearInterval', (_, [id]) => timers.delete(id));
  for (const owner of [window, Element.prototype])
    after(owner, 'scroll scrollTo scrollBy scrollIntoView', busyFor(200));
  after(Element.prototype, 'attachShadow', (root) => roots.push(root));
  addEventListener('scroll', busyFor(200), true);
  for (const name of ['requestAnimationFrame', 'requestIdleCallback'] as const) {
    const request = window[name]?.bind(window);
    after(window, name, () => (callbacks++, request(() => callbacks--)));
  }
  after(window, 'WebSocket EventSource Worker SharedWorker BroadcastChannel RTCPeerConnection', (stream, args) => {
    if (!hotReload.test(`${String(args[0]).split('?')[0]} ${args[1]}`)) streams.push(stream);
  });
  for (const [owner, names] of [
    [window.WebAssembly, 'compile compileStreaming instantiate instantiateStreaming'],
    [window.SubtleCrypto?.prototype, 'digest deriveBits deriveKey generateKey sign verify encrypt decrypt'],
    [window.IDBFactory?.prototype, 'open'],
    [window.IDBDatabase?.prototype, 'transaction'],
    [window.ServiceWorkerContainer?.prototype, 'register'],
    [window.Geolocation?.prototype, 'getCurrentPosition watchPosition'],
    [window.LockManager?.prototype, 'request'],
    [scheduler, 'postTask'],
    [window.AbortSignal, 'timeout'],
  ] as const)
    after(owner, names, busyFor(10_000));

  const nextMs = (): number => {
    const isPlaying = [...document.querySelectorAll<HTMLMediaElement>('video, audio')].some(({ paused }) => !paused);
    const isAnimated = roots.some((root) => root.getAnimations().some(({ playState }) => playState === 'running'));
    const isOpen = streams.some(({ readyState, CLOSED = NaN }) => readyState !== CLOSED);
    if (
      now() < busyUntil ||
      callbacks > 0 ||
      isPlaying ||
      isAnimated ||
      isOpen ||
      document.querySelector('meta[http-equiv="refresh" i]')
    )
      return 0;
    let next = Infinity;
    for (const [id, { at, period }] of timers) {
      next = Math.min(next, period ? period - ((now() - at) % period) : Math.max(0, at - now()));
      // It is counted once more, in case it has yet to run.
      if (!period && at < now()) timers.delete(id);
    }
    return next;
  };
  window.__harnessFutureWork = async () => {
    const before = nextMs();
    // Observers and ended animations report with the next frame, which a hidden iframe never gets.
    if (window === top) await new Promise(nextFrame);
    // This runs after all that is queued. An idle callback would not do: after an input, it may never come.
    const read = (): FutureWork => ({ nextMs: Math.min(before, nextMs()), timers: window.__harnessTimers!.size });
    return postTask(read, { priority: 'background' });
  };
}

/** Of all the frames of these pages. One that cannot be asked may change at any time. */
export async function futureWorkOf(pages: Page[]): Promise<FutureWork> {
  const unknown: FutureWork = { nextMs: 0, timers: 0 };
  const ask = async (frame: Frame): Promise<FutureWork> =>
    (await frame.evaluate(() => window.__harnessFutureWork?.())) ??
    (frame.url().startsWith('http') ? unknown : { nextMs: Infinity, timers: 0 });
  // A lazy frame has no address until it loads.
  const frames = pages.flatMap((page) => page.frames()).filter((frame) => frame.url() !== '');
  const all = await Promise.all(
    frames.map((frame) => Promise.race([ask(frame).catch(() => unknown), sleep(ANSWER_MS, unknown, { ref: false })])),
  );
  return {
    nextMs: Math.min(...all.map(({ nextMs }) => nextMs)),
    timers: Math.max(0, ...all.map(({ timers }) => timers)),
  };
}
