import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { failed, type Defect, type Outcome } from '../../model/check.js';
import { describeSource } from '../../spec/parse/problems.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { hasHiddenVisits, type ListedSpec } from '../../spec/spec.js';
import { infrastructure, type Abort } from '../../system/abort.js';
import { answers, freePort, listeners } from '../../system/ports.js';
import {
  describeEnd,
  exitCodeOf,
  shell,
  startProcess,
  type ProcessOptions,
  type ProcessResult,
  type RunningProcess,
} from '../../system/process.js';
import { duration, fillPlaceholders } from '../../system/text.js';
import type { Chain } from '../chain/chain.js';
import { exposedVariables } from '../chain/exposure.js';
import { COMMAND_NOT_FOUND, requireProgram } from '../programs.js';
import { withStatedSecretsOnly, type Services } from '../services/services.js';
import type { Tree } from '../tree.js';

const POLL_MS = 20;
const MAX_STARTS = 3;

type Settings = Smoke['server'];

export interface ServerContext extends Pick<ProcessOptions, 'env' | 'redactor' | 'signal'> {
  spec: ListedSpec;
  tree: Tree;
  logs: string;
  chain?: Chain;
  services?: Services;
}

/** Starts the app and waits until it, and nothing else, listens on its port. See `defect()` for whether it did. */
export async function startDevServer(smoke: Smoke, context: ServerContext): Promise<DevServer> {
  for (let start = 1; ; start++) {
    const server = new DevServer(smoke, await claimPort(smoke.server, context.signal), context);
    try {
      if ((await server.waitUntilReady()) === 'done') return server;
      if (start === MAX_STARTS) throw portTaken(smoke.server, server.port);
    } catch (error) {
      await server.stop();
      throw error;
    }
    await server.stop();
  }
}

export function fixedPort({ url }: Settings): number | undefined {
  if (url.includes('{port}')) return undefined;
  const { port, protocol } = new URL(url);
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

export async function requireFreePort(settings: Settings): Promise<void> {
  const port = fixedPort(settings);
  if (port !== undefined && (await answers('localhost', port))) throw portTaken(settings, port);
}

/** An app with a fixed port may have it written into its code, so it waits for that port and is not moved. */
async function claimPort(settings: Settings, signal: AbortSignal): Promise<number> {
  const port = fixedPort(settings);
  if (port === undefined) return freePort();
  const deadline = performance.now() + settings.timeoutMs;
  while (await answers('localhost', port)) {
    if (performance.now() > deadline) throw portTaken(settings, port);
    await sleep(10 * POLL_MS);
    signal.throwIfAborted();
  }
  return port;
}

function portTaken(settings: Settings, port: number): Abort {
  return infrastructure(
    `Port ${port} is held by a process that the harness did not start, so it cannot be the app.`,
    `Stop that process, or write "{port}" in the server's url (${describeSource(settings.source)}) to get a free port.`,
  );
}

export class DevServer {
  readonly url: string;
  /** Set once more than a visit to a route has been done to it. */
  wasActedOn = false;
  readonly #command: string;
  readonly #log: string;
  readonly #process: RunningProcess;
  readonly #ended = new AbortController();
  #defect: Defect | undefined;

  constructor(
    private smoke: Smoke,
    readonly port: number,
    private context: ServerContext,
  ) {
    const { env, tree, logs, redactor, signal } = context;
    this.url = fillPlaceholders(smoke.server.url, { port: String(port) });
    this.#command = fillPlaceholders(smoke.server.command, { port: String(port) });
    this.#log = path.join(logs, 'server.log');
    this.#process = startProcess({
      argv: shell(this.#command),
      cwd: tree.folder,
      env: {
        ...(smoke.defaults.requiresSecrets === false ? withStatedSecretsOnly(context) : env),
        ...exposedVariables(context.chain),
        PORT: String(port),
        BROWSER: 'none',
      },
      log: this.#log,
      redactor,
      signal,
    });
    const onEnd = (): void => this.#ended.abort();
    this.#process.done.then(onEnd, onEnd);
  }

  /** Fires when the server's process has ended. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  defect(): Defect | undefined {
    return this.#defect;
  }

  async waitUntilReady(): Promise<'done' | 'port-taken'> {
    const { timeoutMs } = this.smoke.server;
    const deadline = performance.now() + timeoutMs;
    while (!this.ended.aborted && performance.now() < deadline) {
      const holder = await this.#portHolder();
      if (holder === 'app') return 'done';
      if (holder === 'other') return 'port-taken';
      await sleep(POLL_MS);
    }
    this.context.signal.throwIfAborted();
    if (this.ended.aborted) {
      const result = await this.#process.done;
      if (await answers('localhost', this.port)) return 'port-taken';
      if (exitCodeOf(result) === COMMAND_NOT_FOUND) requireProgram(this.#command, this.context.env);
      this.#fail(`${describeEnd(result)} before it listened on ${this.url}.`, result);
    } else {
      const ports = new Set(listeners(this.#process.pids()).flatMap(({ port, ours }) => (ours ? [port] : [])));
      const instead = ports.size > 0 ? ` It listens on port ${[...ports].join(', ')}; PORT was ${this.port}.` : '';
      this.#fail(`did not answer at ${this.url} within ${duration(timeoutMs)}.${instead}`, await this.stop());
    }
    return 'done';
  }

  /** Takes it into another validation, and says whether it still serves. */
  async resume(smoke: Smoke, context: ServerContext): Promise<boolean> {
    const wasCancelled = this.context.signal.aborted;
    this.smoke = smoke;
    this.context = context;
    return !wasCancelled && !this.ended.aborted && (await this.#portHolder()) === 'app';
  }

  /** A server that dies under the checks fails, whatever the checks saw before that. */
  async confirmAlive(): Promise<void> {
    // A dev server that restarts itself is away for a moment.
    for (let waited = 0; waited < 5000 && !this.ended.aborted; waited += POLL_MS) {
      const holder = await this.#portHolder();
      if (holder === 'app') return;
      if (holder === 'other') throw portTaken(this.smoke.server, this.port);
      await sleep(POLL_MS);
    }
    const hasEnded = this.ended.aborted;
    const result = await this.stop();
    this.#fail(`${hasEnded ? describeEnd(result) : 'stopped listening'} while the app was being checked.`, result);
    if (this.#defect && hasHiddenVisits(this.context.spec))
      Object.assign(this.#defect, { detailsForAgent: '', attachments: [] });
  }

  /** The cause of a failure in the browser is often in the server's output. */
  withLog(outcome: Outcome): Outcome {
    if (!failed(outcome) || hasHiddenVisits(this.context.spec)) return outcome;
    return { ...outcome, attachments: [...(outcome.attachments ?? []), { name: 'server output', path: this.#log }] };
  }

  stop(): Promise<ProcessResult> {
    return this.#process.stop();
  }

  async #portHolder(): Promise<'app' | 'other' | undefined> {
    if (!(await answers(new URL(this.url).hostname, this.port))) return undefined;
    const onPort = listeners(this.#process.pids()).filter(({ port }) => port === this.port);
    if (onPort.length === 0) return undefined;
    return onPort.every(({ ours }) => ours) ? 'app' : 'other';
  }

  #fail(predicate: string, { output }: ProcessResult): void {
    this.#defect = {
      message: `\`${this.#command}\` ${predicate}`,
      details: output,
      attachments: [{ name: 'server output', path: this.#log }],
    };
  }
}
