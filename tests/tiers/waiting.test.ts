/** @module-tag slow */
import { once } from 'node:events';
import http from 'node:http';
import { chromium } from '@playwright/test';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { watch } from '../../harness/tiers/judge/helpers/watch.js';
import { findChromium } from '../../harness/browser/chromium.js';

let browser, origin;
let lateWrites = 0;
const server = http.createServer(({ url }, response) => {
  if (url === '/slow') return void setTimeout(() => response.end(), 1200);
  if (url === '/events') {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write('\n');
    return void setTimeout(() => response.write('data: 1\n\n'), 1000);
  }
  if (url === '/write') setTimeout(() => lateWrites++, 1200);
  const script = new URL(url, origin).searchParams.get('script') ?? '';
  response.setHeader('content-type', 'text/html');
  response.end(`<script>const late = () => console.error('late'); function go() { ${script} }</script>
    <button onclick="go()">Go</button><iframe srcdoc="In a frame"></iframe>`);
});
beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${server.address().port}`;
  browser = await chromium.launch({ executablePath: await findChromium(process.env) });
}, 120_000);
afterAll(async () => {
  await browser.close();
  server.close().closeAllConnections();
});

async function afterClick(script: string) {
  const page = await browser.newPage();
  const watched = watch(() => page);
  await watched.act('opened', () => page.goto(`${origin}/?${new URLSearchParams({ script })}`));
  await watched.act('clicked', () => page.getByRole('button').click());
  return watched;
}

test.concurrent.for([
  ['a timer', 'setTimeout(late, 1500)'],
  ['a chain of timers', 'setTimeout(() => setTimeout(late, 500), 500)', 600],
  ['the third tick of an interval', 'let n = 0; setInterval(() => ++n === 3 && late(), 400)'],
  ['a timer after a slow request', "fetch('/slow').then(() => setTimeout(late, 1000))"],
  ['an event stream', "new EventSource('/events').onmessage = late"],
  ['an animation', 'document.body.animate({ opacity: 0.5 }, 1000).onfinish = late'],
  [
    'animation frames',
    'const end = Date.now() + 1000, next = () => (Date.now() > end ? late() : requestAnimationFrame(next)); next()',
  ],
  ['a worker', "new Worker(URL.createObjectURL(new Blob(['setTimeout(postMessage, 800, 1)']))).onmessage = late"],
  ["a frame's timer", "frames[0].eval('setTimeout(parent.report, 1000)', window.report = late)"],
  [
    'an animation in a shadow root',
    "const box = document.body.appendChild(document.createElement('div')).attachShadow({ mode: 'closed' }).appendChild(document.createElement('p')); box.animate({ opacity: 0 }, 1000).onfinish = late",
  ],
  [
    'the start of a long animation',
    "document.head.innerHTML = '<style>@keyframes a { to { opacity: 0 } } body { animation: a 99s 1s }</style>'; onanimationstart = late",
  ],
  ['an abort signal', 'AbortSignal.timeout(1000).onabort = late'],
])(
  'a check that nothing happens catches what comes late by %s',
  async ([, script, withinMs = 2000], { expect: expectHere }) => {
    const { settled, errors } = await afterClick(script);
    await settled(withinMs);
    expectHere(errors).toEqual(['late']);
  },
);

test('after a write and such a check, the server has had its time before the next step', async () => {
  const { settled, act } = await afterClick("fetch('/write', { method: 'POST' })");
  await settled(2000);
  await act('reloaded', async () => expect(lateWrites).toBe(1));
});

test('a page is still unless something is due', async () => {
  const { isStill } = await afterClick('clearTimeout(setTimeout(late, 9000)); setTimeout(late, 600_000)');
  await expect.poll(() => isStill(60_000), { timeout: 30_000 }).toBe(true);
  expect(await isStill(700_000)).toBe(false);
});

test("the judge's console check leaves out what a foreign frame logs, as a route's does", async () => {
  const framed = (host: string) =>
    `document.body.appendChild(document.createElement('iframe')).src = '${host}/?script=}late();{'`;
  const [own, foreign] = [
    await afterClick(framed(origin)),
    await afterClick(framed(origin.replace('127.0.0.1', 'localhost'))),
  ];
  await Promise.all([own.settled(2000), foreign.settled(2000)]);
  expect([own.errors, foreign.errors]).toEqual([['late'], []]);
});
