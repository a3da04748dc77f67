// What the recordings beside this file call. The harness writes it, and replays with its own copy, so an edit here
// counts only when Playwright runs them by itself.
import { setTimeout as sleep } from 'node:timers/promises';
import { readFileSync } from 'node:fs';
const HOT_RELOAD = /vite-(hmr|ping)|@vite\/client|[/_-]hmr\b|hot-reloader|sockjs-node|livereload|browser-sync/i;
/** A frame that is busy, navigating or behind a dialog does not answer. */
const ANSWER_MS = 500;
/** The script that must run before a page's own. */
export const TRACKERS = `(${trackTimers})();(${trackStreams})(${HOT_RELOAD});(${trackFutureWork})(${HOT_RELOAD});`;
/** Keeps count of short timers, since an error often follows one. A delay used over and over is a clock or a poll. */
function trackTimers() {
    const pending = (window.__harnessTimers = new Set());
    const fired = new Map();
    const { setTimeout: set, clearTimeout: clear, setInterval: repeat } = window;
    let intervals = 0;
    window.setInterval = function (handler, delay = 0, ...args) {
        const id = repeat(handler, delay, ...args);
        // Only its first tick is waited for.
        if (delay > 1000 || intervals++ >= 20)
            return id;
        pending.add(id);
        set(() => pending.delete(id), delay);
        return id;
    };
    window.setTimeout = function (handler, delay = 0, ...args) {
        const id = set(handler, delay, ...args);
        if (delay > 2000 || (fired.get(delay) ?? 0) >= 3)
            return id;
        pending.add(id);
        set(() => pending.delete(id) && fired.set(delay, (fired.get(delay) ?? 0) + 1), delay);
        return id;
    };
    window.clearTimeout = function (id) {
        if (id !== undefined)
            pending.delete(id);
        clear(id);
    };
}
/** Notes until when each socket, event stream and worker is waited for: its first messages often hold the page's data. */
function trackStreams(hotReload) {
    const deadlines = (window.__harnessStreams = new Map());
    const opened = new Map();
    for (const [name, firstMs] of [
        ['WebSocket', 5000],
        ['EventSource', 5000],
        ['Worker', 2000],
    ]) {
        const original = window[name];
        const construct = (target, args, newTarget) => {
            const stream = Reflect.construct(target, args, newTarget);
            const address = String(args[0]).split('?')[0];
            const times = opened.set(address, (opened.get(address) ?? 0) + 1).get(address);
            // One that is opened over and over is reconnecting.
            if (times > 2 || hotReload.test(`${address} ${args[1]}`))
                return stream;
            let messages = 0;
            const onMessage = () => void (++messages <= 3 && deadlines.set(stream, performance.now() + 1000));
            deadlines.set(stream, performance.now() + firstMs);
            stream.addEventListener('message', onMessage);
            for (const end of ['close', 'error'])
                stream.addEventListener(end, () => deadlines.delete(stream));
            return stream;
        };
        Reflect.set(window, name, new Proxy(original, { construct }));
    }
}
/** Resolves once the page has had time to run what was queued, with how many timers and streams are still waited for. */
export function pendingWork() {
    return new Promise((resolve) => {
        const report = () => {
            const deadlines = [...(window.__harnessStreams?.values() ?? [])];
            const streams = deadlines.filter((deadline) => deadline > performance.now()).length;
            resolve({ timers: window.__harnessTimers?.size ?? 0, streams });
        };
        requestIdleCallback(report, { timeout: 500 });
    });
}
/** Notes every timer and stream, however long, and the calls whose end cannot be foreseen. */
function trackFutureWork(hotReload) {
    // A test's own clock replaces these.
    const [now, nextFrame] = [performance.now.bind(performance), requestAnimationFrame.bind(window)];
    const scheduler = Reflect.get(window, 'scheduler');
    const postTask = scheduler?.postTask.bind(scheduler);
    const timers = new Map();
    const streams = [];
    const roots = [document];
    let [busyUntil, callbacks] = [0, 0];
    const after = (owner, names, note) => {
        for (const name of names.split(' ')) {
            const original = owner && Reflect.get(owner, name);
            const noted = (result, args) => (note(result, args), result);
            const handler = {
                apply: (target, self, args) => noted(Reflect.apply(target, self, args), args),
                construct: (target, args, newTarget) => noted(Reflect.construct(target, args, newTarget), args),
            };
            if (original)
                Reflect.set(owner, name, new Proxy(original, handler));
        }
    };
    const busyFor = (ms) => () => (busyUntil = Math.max(busyUntil, now() + ms));
    after(window, 'setTimeout', (id, [, delay]) => timers.set(id, { at: now() + (Number(delay) || 0) }));
    after(window, 'setInterval', (id, [, delay]) => {
        if (!hotReload.test(new Error('Who asks?').stack ?? ''))
            timers.set(id, { at: now(), period: Number(delay) || 1 });
    });
    after(window, 'clearTimeout clearInterval', (_, [id]) => timers.delete(id));
    for (const owner of [window, Element.prototype])
        after(owner, 'scroll scrollTo scrollBy scrollIntoView', busyFor(200));
    after(Element.prototype, 'attachShadow', (root) => roots.push(root));
    addEventListener('scroll', busyFor(200), true);
    for (const name of ['requestAnimationFrame', 'requestIdleCallback']) {
        const request = window[name]?.bind(window);
        after(window, name, () => (callbacks++, request(() => callbacks--)));
    }
    after(window, 'WebSocket EventSource Worker SharedWorker BroadcastChannel RTCPeerConnection', (stream, args) => {
        if (!hotReload.test(`${String(args[0]).split('?')[0]} ${args[1]}`))
            streams.push(stream);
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
    ])
        after(owner, names, busyFor(10_000));
    const nextMs = () => {
        const isPlaying = [...document.querySelectorAll('video, audio')].some(({ paused }) => !paused);
        const isAnimated = roots.some((root) => root.getAnimations().some(({ playState }) => playState === 'running'));
        const isOpen = streams.some(({ readyState, CLOSED = NaN }) => readyState !== CLOSED);
        if (now() < busyUntil ||
            callbacks > 0 ||
            isPlaying ||
            isAnimated ||
            isOpen ||
            document.querySelector('meta[http-equiv="refresh" i]'))
            return 0;
        let next = Infinity;
        for (const [id, { at, period }] of timers) {
            next = Math.min(next, period ? period - ((now() - at) % period) : Math.max(0, at - now()));
            // It is counted once more, in case it has yet to run.
            if (!period && at < now())
                timers.delete(id);
        }
        return next;
    };
    window.__harnessFutureWork = async () => {
        const before = nextMs();
        // Observers and ended animations report with the next frame, which a hidden iframe never gets.
        if (window === top)
            await new Promise(nextFrame);
        // This runs after all that is queued. An idle callback would not do: after an input, it may never come.
        const read = () => ({ nextMs: Math.min(before, nextMs()), timers: window.__harnessTimers.size });
        return postTask(read, { priority: 'background' });
    };
}
/** Of all the frames of these pages. One that cannot be asked may change at any time. */
export async function futureWorkOf(pages) {
    const unknown = { nextMs: 0, timers: 0 };
    const ask = async (frame) => (await frame.evaluate(() => window.__harnessFutureWork?.())) ??
        (frame.url().startsWith('http') ? unknown : { nextMs: Infinity, timers: 0 });
    // A lazy frame has no address until it loads.
    const frames = pages.flatMap((page) => page.frames()).filter((frame) => frame.url() !== '');
    const all = await Promise.all(frames.map((frame) => Promise.race([ask(frame).catch(() => unknown), sleep(ANSWER_MS, unknown, { ref: false })])));
    return {
        nextMs: Math.min(...all.map(({ nextMs }) => nextMs)),
        timers: Math.max(0, ...all.map(({ timers }) => timers)),
    };
}

/** There is none when Playwright runs the recording by itself. */
export function supportOf(page) {
    return Reflect.get(page.context(), Symbol.for('vitest-harness'));
}
export function harnessOf(page) {
    const support = supportOf(page);
    if (support)
        return support;
    throw new Error("This needs the spec's users or mailbox. Run it with: harness validate-semantic SPEC --frozen");
}
/** Calls a function with the page's browser context, and with that of each user who is switched to. */
export function eachContext(page, use) {
    use(page.context());
    supportOf(page)?.onContext(use);
}

const POLL_MS = 20;
/** What follows a step or a request within this time is part of it. */
const EFFECT_MS = 150;
const LEAST_WAIT_MS = 100;
/** For how long after a step a chain of short timers is followed. */
const TIMER_CHAIN_MS = 3000;
const MAX_WAIT_MS = 5000;
export function watchActivity(page) {
    const contexts = [];
    const [open, overdue] = [new Set(), new Set()];
    let [lastRequestAt, lastStepAt, owedUntil] = [0, 0, 0];
    let [hasWritten, mayRefresh] = [false, false];
    const onEnd = (request) => void ((open.delete(request) || overdue.delete(request)) && (lastRequestAt = performance.now()));
    eachContext(page, (context) => {
        contexts.push(context);
        // A page that it does not reach in time is waited for in full.
        context.addInitScript(TRACKERS).catch(() => { });
        context.on('request', (request) => request.resourceType() !== 'eventsource' && open.add(request));
        context.on('request', (request) => (hasWritten ||= !['GET', 'HEAD', 'OPTIONS'].includes(request.method())));
        context.on('response', (response) => response.headers().refresh && (mayRefresh = true));
        context.on('requestfinished', onEnd).on('requestfailed', onEnd);
    });
    /** Gives nothing if a request was under way meanwhile. */
    async function look() {
        const askedAt = performance.now();
        const pages = open.size > 0 ? [] : contexts.flatMap((context) => context.pages());
        const [work] = await Promise.all([futureWorkOf(pages), sleep(POLL_MS)]);
        if (open.size > 0 || lastRequestAt >= askedAt)
            return undefined;
        return overdue.size > 0 || mayRefresh ? { ...work, nextMs: 0 } : work;
    }
    async function settled(withinMs = 0) {
        const startedAt = performance.now();
        if (withinMs > 0)
            await sleep(Math.max(0, lastStepAt + LEAST_WAIT_MS - startedAt));
        const wantedUntil = withinMs > 0 ? lastStepAt + withinMs : startedAt + EFFECT_MS;
        while (performance.now() < Math.max(startedAt, wantedUntil) + MAX_WAIT_MS) {
            const askedAt = performance.now();
            const work = await look();
            if (!work || (withinMs > 0 && work.timers > 0 && askedAt < lastStepAt + TIMER_CHAIN_MS))
                continue;
            if (askedAt + work.nextMs > Math.max(wantedUntil, lastRequestAt + EFFECT_MS))
                break;
        }
        // One that never ends is waited for once, but may still bring something.
        for (const request of open)
            overdue.add(request);
        open.clear();
        if (withinMs === 0)
            lastStepAt = performance.now();
        else if (hasWritten)
            owedUntil = wantedUntil;
    }
    async function serverCaughtUp() {
        if (owedUntil === 0)
            return;
        await sleep(Math.max(0, owedUntil - performance.now()));
        [owedUntil, hasWritten] = [0, false];
    }
    return { settled, serverCaughtUp, isStill: async (forMs) => ((await look())?.nextMs ?? 0) > forMs };
}

/** Called before the first step. `currentPage` follows a switch to another tab or user. */
export function watch(currentPage) {
    const support = supportOf(currentPage());
    const waiting = watchActivity(currentPage());
    const errors = [];
    const keep = (text, url) => {
        if (!url.endsWith('/favicon.ico') && !support?.ignores(text) && !support?.ignores(url))
            errors.push(text);
    };
    eachContext(currentPage(), (context) => {
        context.on('weberror', (event) => keep(String(event.error()), event.location?.().url ?? ''));
        context.on('console', (message) => message.type() === 'error' && keep(message.text(), message.location().url));
    });
    let observed;
    const runner = (acts) => async (text, work) => {
        const end = support?.steps.begin(text);
        observed = undefined;
        try {
            if (acts)
                await waiting.serverCaughtUp();
            await work();
            if (acts)
                await waiting.settled();
        }
        catch (error) {
            await end?.(currentPage(), false, error instanceof Error ? error.message : error);
            throw error;
        }
        await end?.(currentPage(), true, await observed);
    };
    return {
        ...waiting,
        errors,
        act: runner(true),
        check: runner(false),
        seen: (value) => ((observed = Promise.resolve(value).catch(() => undefined)), value),
    };
}

/** The one number in an element's text, such as -1234.5 in "-$1,234.50". */
export async function numberIn(locator) {
    const text = await locator.filter({ visible: true }).innerText();
    const numbers = text.match(/[-−]?\p{Sc}?\d+(,\d{3})*(\.\d+)?/gu) ?? [];
    if (numbers.length !== 1)
        throw new Error(`Expected exactly one number in ${JSON.stringify(text)}`);
    return Number(numbers[0].replace('−', '-').replace(/[^-\d.]/g, ''));
}
export async function shownText(locator, options) {
    const texts = await shownTexts(locator, options);
    return texts.length === 1 ? texts[0] : null;
}
/** The text that each visible match shows, as it is written: without hidden parts, and before any CSS capitals. */
export function shownTexts(locator, options = {}) {
    return locator.filter({ visible: true }).evaluateAll((elements, trim) => {
        const textOf = (node, isShown) => {
            if (!(node instanceof Element))
                return node instanceof Text && isShown ? node.data : '';
            const { display, visibility } = getComputedStyle(node);
            if (display !== 'contents' && !node.checkVisibility())
                return '';
            const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
            const children = assigned.length > 0 ? assigned : [...(node.shadowRoot ?? node).childNodes];
            const text = children.map((child) => textOf(child, visibility === 'visible')).join('');
            if (!trim)
                return node.tagName === 'BR' ? '\n' : text;
            return /^(inline|contents)/.test(display) && node.tagName !== 'BR' ? text : ` ${text} `;
        };
        return elements.map((element) => (trim ? textOf(element).replace(/\s+/g, ' ').trim() : textOf(element)));
    }, options.trim ?? true);
}
export function styleOf(locator, name) {
    return locator.evaluate((element, property) => getComputedStyle(element).getPropertyValue(property), name);
}
/** Such as "visible, enabled, checked". */
export function stateOf(locator) {
    return locator.evaluate((element) => [
        element.checkVisibility({ visibilityProperty: true }) ? 'visible' : 'hidden',
        element.closest(':disabled, [aria-disabled=true]') ? 'disabled' : 'enabled',
        ...(element.matches(':checked, [aria-checked=true]') ? ['checked'] : []),
        ...(element.matches(':focus') ? ['focused'] : []),
    ].join(', '));
}
/** Answers the next dialogs in order: true accepts, false dismisses, and a text is typed in. */
export function answerDialogs(page, [answer, ...rest]) {
    page.once('dialog', (dialog) => {
        if (rest.length > 0)
            answerDialogs(page, rest);
        (answer === false ? dialog.dismiss() : dialog.accept(answer === true ? undefined : answer)).catch(() => { });
    });
}
export function fileText(folder, file) {
    return readFileSync(`${folder}/${file}`, 'utf8');
}
/** Evaluates an expression in the page. Chromium refuses one that could change anything. */
export async function measure(page, expression) {
    const session = await page.context().newCDPSession(page);
    const options = { expression, throwOnSideEffect: true, returnByValue: true, timeout: 2000 };
    const { result, exceptionDetails } = await session.send('Runtime.evaluate', options).finally(() => session.detach());
    if (exceptionDetails)
        throw new Error(result.description);
    return result.value;
}
/** The value of each expression that has one. */
export async function valuesOf(page, expressions) {
    const describe = (expression) => measure(page, expression).then((value) => `${expression} is ${JSON.stringify(value)}`, () => '');
    return (await Promise.all(expressions.map(describe))).filter(Boolean).join('; ');
}
/** True, or else the values that the expression compared. */
export async function compare(page, expression, sides) {
    return (await measure(page, expression)) === true || (await valuesOf(page, sides)) || false;
}
/** Gives files to a file input, or to the chooser that a click on the element opens. */
export async function upload(locator, files) {
    const isInput = await locator.evaluate((element) => (element.control ?? element).type === 'file');
    if (isInput)
        return locator.setInputFiles(files);
    const [chooser] = await Promise.all([locator.page().waitForEvent('filechooser'), locator.click()]);
    await chooser.setFiles(files);
}
/** The file that the page, or a tab that it opens, saves upon an action. */
export async function downloadBy(page, action) {
    const failure = action().then(() => undefined, (error) => (error.message.includes('Download is starting') ? undefined : error));
    const saved = await page
        .context()
        .waitForEvent('download', { timeout: 10_000 })
        .catch(() => undefined);
    if (!saved)
        throw (await failure) ?? new Error('No download started.');
    const bytes = readFileSync(await saved.path());
    return { name: saved.suggestedFilename(), bytes, text: new TextDecoder().decode(bytes) };
}
export function describeFile({ name, bytes, text }) {
    return `${name}, ${bytes.length} bytes:\n${bytes.includes(0) ? '(not text)' : text}`;
}
/** A tab of the page's user, once it has loaded. It must be on the app. */
export async function tabAt(page, index) {
    const context = page.context();
    const tab = context.pages()[index] ?? (await context.waitForEvent('page'));
    await tab.waitForURL(/^http/);
    const [own, first] = [tab, context.pages()[0]].map((each) => new URL(each.url()).origin);
    if (own !== first)
        throw new Error(`The tab is at ${tab.url()}, not on the app.`);
    await tab.bringToFront();
    return tab;
}
