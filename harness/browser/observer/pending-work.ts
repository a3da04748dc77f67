import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame, Page } from '@playwright/test';

/** What a page may yet do by itself, apart from its requests. */
export interface PendingWork {
  /** How soon something could change the page. Infinity if nothing could. */
  nextMs: number;
  /** An error often follows a short timer. */
  hasShortTimer: boolean;
  /** The first messages of a socket, an event stream or a worker often hold the page's data. */
  awaitsMessage: boolean;
}

const HOT_RELOAD = /vite-(hmr|ping)|@vite\/client|[/_-]hmr\b|hot-reloader|sockjs-node|livereload|browser-sync/i;
/** A frame that is busy, navigating or behind a dialog does not answer. */
const ANSWER_MS = 500;

/** The script that must run before a page's own. */
export const TRACKER = `(${trackPendingWork})(${HOT_RELOAD});`;

declare global {
  interface Window {
    __harnessPendingWork?: () => Promise<PendingWork>;
  }
}

/** It is sent to the browser as text, so it must stand alone. */
function trackPendingWork(hotReload: RegExp): void {
  // A test's own clock replaces these.
  const [now, nextFrame] = [performance.now.bind(performance), requestAnimationFrame.bind(window)];
  const later = setTimeout.bind(window);
  const scheduler = Reflect.get(window, 'scheduler') as { postTask<T>(task: () => T, options: object): Promise<T> };
  const postTask = scheduler?.postTask.bind(scheduler);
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
  const tally = new Map<string, number>();
  const countOne = (key: string): number => tally.set(key, (tally.get(key) ?? 0) + 1).get(key)!;

  // A delay that is used over and over is a clock or a poll. Of an interval, only the first tick is short.
  const timers = new Map<unknown, { at: number; period?: number }>();
  const shortTimers = new Set<unknown>();
  const forget = (id: unknown): boolean => timers.delete(id) && shortTimers.delete(id);
  after(window, 'setTimeout', (id, args) => {
    const delay = Number(args[1]) || 0;
    timers.set(id, { at: now() + delay });
    if (delay <= 2000 && (tally.get(`fired ${delay}`) ?? 0) < 3) shortTimers.add(id);
    later(() => forget(id) && countOne(`fired ${delay}`), delay);
  });
  after(window, 'setInterval', (id, args) => {
    if (hotReload.test(new Error('Who asks?').stack ?? '')) return;
    const period = Number(args[1]) || 1;
    timers.set(id, { at: now(), period });
    if (period <= 1000 && countOne('intervals') <= 20) shortTimers.add(id);
    later(() => shortTimers.delete(id), period);
  });
  after(window, 'clearTimeout clearInterval', (_, [id]) => forget(id));

  // Each stream has the time until which a message is waited for.
  type Stream = EventTarget & { readyState?: number; CLOSED?: number };
  const streams = new Map<Stream, number>();
  const opened = (firstMs: number) => (stream: Stream, args: unknown[]) => {
    const address = String(args[0]).split('?')[0];
    if (hotReload.test(`${address} ${args[1]}`)) return;
    const isReconnecting = countOne(`opened ${address}`) > 2;
    let messagesLeft = isReconnecting || firstMs === 0 ? 0 : 3;
    streams.set(stream, messagesLeft > 0 ? now() + firstMs : 0);
    stream.addEventListener('message', () => messagesLeft-- > 0 && streams.set(stream, now() + 1000));
    for (const end of ['close', 'error']) stream.addEventListener(end, () => streams.set(stream, 0));
  };
  after(window, 'WebSocket EventSource', opened(5000));
  after(window, 'Worker', opened(2000));
  after(window, 'SharedWorker BroadcastChannel RTCPeerConnection', opened(0));

  // The browser tells neither the page nor its console of a service worker that dies while it installs.
  after(
    window.ServiceWorkerContainer?.prototype,
    'register',
    (registering: Promise<ServiceWorkerRegistration>, args) => {
      const install = new EventTarget();
      streams.set(install, now() + 10_000);
      const end = (cause?: unknown): void => {
        if (streams.delete(install) && cause && window === top)
          console.error(`The service worker ${args[0]} failed to install: ${cause}`);
      };
      registering.then(({ installing }) => {
        if (!installing) return end();
        const cause = 'its "install" handler threw, or what that waited for was rejected.';
        installing.addEventListener('statechange', () => end(installing.state === 'redundant' && cause));
      }, end);
    },
  );

  const roots: DocumentOrShadowRoot[] = [document];
  let [busyUntil, callbacks] = [0, 0];
  const busyFor = (ms: number) => (): number => (busyUntil = Math.max(busyUntil, now() + ms));
  for (const owner of [window, Element.prototype])
    after(owner, 'scroll scrollTo scrollBy scrollIntoView', busyFor(200));
  after(Element.prototype, 'attachShadow', (root) => roots.push(root));
  addEventListener('scroll', busyFor(200), true);
  for (const name of ['requestAnimationFrame', 'requestIdleCallback'] as const) {
    const request = window[name]?.bind(window);
    after(window, name, () => (callbacks++, request(() => callbacks--)));
  }
  // The end of these calls cannot be foreseen.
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
    const isOpen = [...streams.keys()].some(({ readyState, CLOSED = NaN }) => readyState !== CLOSED);
    const willRefresh = document.querySelector('meta[http-equiv="refresh" i]');
    if (now() < busyUntil || callbacks > 0 || isPlaying || isAnimated || isOpen || willRefresh) return 0;
    const waits = [...timers.values()].map(({ at, period }) =>
      period ? period - ((now() - at) % period) : at - now(),
    );
    return Math.max(0, Math.min(...waits));
  };
  window.__harnessPendingWork = async () => {
    const before = nextMs();
    // Observers and ended animations report with the next frame, which a hidden iframe never gets.
    if (window === top) await new Promise(nextFrame);
    const read = (): PendingWork => ({
      nextMs: Math.min(before, nextMs()),
      hasShortTimer: shortTimers.size > 0,
      awaitsMessage: [...streams.values()].some((until) => until > now()),
    });
    // This runs after all that is queued. An idle callback would not do: after an input, it may never come.
    return postTask(read, { priority: 'background' });
  };
}

/** Of all the frames of these pages. One that does not answer may be about to change. */
export async function pendingWorkOf(pages: Page[]): Promise<PendingWork> {
  const busy: PendingWork = { nextMs: 0, hasShortTimer: true, awaitsMessage: false };
  const ask = async (frame: Frame): Promise<PendingWork> => {
    const untracked = { ...busy, hasShortTimer: false, nextMs: frame.url().startsWith('http') ? 0 : Infinity };
    return (await frame.evaluate(() => window.__harnessPendingWork?.())) ?? untracked;
  };
  // A lazy frame has no address until it loads.
  const frames = pages.flatMap((page) => page.frames()).filter((frame) => frame.url() !== '');
  const all = await Promise.all(
    frames.map((frame) => Promise.race([ask(frame).catch(() => busy), sleep(ANSWER_MS, busy, { ref: false })])),
  );
  return {
    nextMs: Math.min(...all.map(({ nextMs }) => nextMs)),
    hasShortTimer: all.some(({ hasShortTimer }) => hasShortTimer),
    awaitsMessage: all.some(({ awaitsMessage }) => awaitsMessage),
  };
}
