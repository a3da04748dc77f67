import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Server } from 'node:net';
import path from 'node:path';
import type { Launch } from '../../browser/chromium.js';
import { PlaywrightRun, type RunOptions } from '../../browser/runner/run.js';
import { listenAt, type Channel } from '../../system/channel.js';
import { runningMs, when } from '../../system/clock.js';
import { makeSocketScratch, remove } from '../../system/scratch.js';
import { visitLimitMs } from './checks.js';
import type { VisitAnswer, VisitOrder } from './visit/order.js';

/** A visit may load its page several times, and its user may have to log in. */
const LIMITS_OF_A_VISIT = 4;
const START_MS = 60_000;

type Worker = Channel<VisitAnswer | 'quiet', VisitOrder>;

/** One process of Playwright Test whose workers each hold a page open, and visit whichever route they are given. */
export class RouteRunner {
  /** What it printed, once it has ended. */
  output: string | undefined;
  readonly #folder = makeSocketScratch('routes');
  readonly #idle: Worker[] = [];
  readonly #events = new EventEmitter();
  readonly #server: Promise<Server>;
  readonly #run: PlaywrightRun;

  constructor(
    readonly workers: number,
    readonly launch: Launch,
    options: Pick<RunOptions, 'env' | 'redactor'>,
  ) {
    const socket = path.join(this.#folder, 'orders');
    this.#server = listenAt(socket, (worker: Worker) => {
      this.#idle.push(worker);
      this.#events.emit('change');
    });
    this.#run = new PlaywrightRun({ project: 'routes', routes: { socket }, workers, launch }, options);
    void this.#run.ended().then((output) => {
      this.output = output;
      this.#events.emit('change');
    });
  }

  /** It may have waited through an agent's turn, in which a clean-up removed its folders. */
  get isUsable(): boolean {
    return this.output === undefined && [this.#folder, this.#run.scratch].every((folder) => existsSync(folder));
  }

  /** Gives undefined if the signal fires, or if the worker or its browser dies, which is not the app's fault. */
  async visit(order: VisitOrder, signal: AbortSignal, onQuiet?: () => void): Promise<VisitAnswer | undefined> {
    const deadline = runningMs() + START_MS + LIMITS_OF_A_VISIT * visitLimitMs(order.app.smoke);
    const cancelTimer = when(
      () => runningMs() > deadline,
      () => void this.close(),
    );
    const worker = await this.#idleWorker(signal);
    const callOff = (): void => worker?.close();
    signal.addEventListener('abort', callOff);
    worker?.send(order);
    let answer = await worker?.receive();
    for (; answer === 'quiet'; answer = await worker?.receive()) onQuiet?.();
    signal.removeEventListener('abort', callOff);
    cancelTimer();
    return answer;
  }

  async close(): Promise<void> {
    await this.#run.close();
    (await this.#server).close();
    await remove(this.#folder).catch(() => {});
  }

  async #idleWorker(signal: AbortSignal): Promise<Worker | undefined> {
    while (this.output === undefined && !signal.aborted) {
      const worker = this.#idle.shift();
      if (worker?.isOpen) return worker;
      if (!worker) await once(this.#events, 'change', { signal }).catch(() => {});
    }
    return undefined;
  }
}
