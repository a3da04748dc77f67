import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withCoverage } from '../../coverage/records.js';
import { failed, SERVER_OUTPUT, type Check, type Defect, type Outcome } from '../../model/check.js';
import { describeSource } from '../../spec/parse/problems.js';
import { AUTOMATIC_URL, type Smoke } from '../../spec/schemas/smoke.js';
import { fixedPort, urlOnPort } from '../../spec/server-address.js';
import { fillRoot, hasHiddenVisits, type Spec } from '../../spec/spec.js';
import { infrastructure, type Abort } from '../../system/abort.js';
import { runningMs } from '../../system/clock.js';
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
import { ServerOutput } from '../evidence/server-output.js';
import { COMMAND_NOT_FOUND, requireProgram } from '../programs.js';
import type { Wallet } from '../provisions.js';
import { withStatedSecretsOnly, type Services } from '../services/services.js';
import type { Tree } from '../tree.js';
import { SERVER_ID } from './checks.js';
import { portFinder } from './port-finder.js';

const POLL_MS = 20;
const MAX_STARTS = 3;

type Settings = Smoke['server'];

export interface ServerContext extends Pick<ProcessOptions, 'env' | 'redactor' | 'signal' | 'sandbox'> {
  spec: Spec;
  tree: Tree;
  logs: string;
  wallet?: Wallet;
  services?: Services;
  coverage?: string;
}

/** Starts the app and waits until its port, which was free, answers. See `defect()` for whether it did. */
export async function startDevServer(smoke: Smoke, context: ServerContext): Promise<DevServer> {
  for (let start = 1; ; start++) {
    const server = new DevServer(smoke, await claimPort(smoke.server, context), context);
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

export async function requireFreePort(settings: Settings): Promise<void> {
  const port = fixedPort(settings);
  if (port !== undefined && !settings.external && (await answers('localhost', port))) throw portTaken(settings, port);
}

/** An app with a fixed port may have it written into its code, so it waits for that port and is not moved. */
async function claimPort(settings: Settings, { signal, services }: ServerContext): Promise<number> {
  const port = fixedPort(settings) ?? services?.appPort;
  if (port === undefined) return freePort();
  if (settings.external) return port;
  const deadline = runningMs() + settings.timeoutMs;
  while (await answers('localhost', port)) {
    if (runningMs() > deadline) throw portTaken(settings, port);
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
  url: string;
  /** Set once more than a visit to a route has been done to it. */
  wasActedOn = false;
  readonly #command: string;
  readonly #log: string;
  readonly #process: RunningProcess;
  readonly #ended = new AbortController();
  readonly #output = new ServerOutput();
  #defect: Defect | undefined;
  #diedUnderChecks = false;

  constructor(
    private smoke: Smoke,
    public port: number,
    private context: ServerContext,
  ) {
    const { env, tree, logs, redactor, signal, sandbox } = context;
    const { external } = smoke.server;
    this.url = urlOnPort(smoke.server, port);
    this.#command = fillPlaceholders(smoke.server.command, { port: String(port) });
    this.#log = path.join(logs, 'server.log');
    this.#process = startProcess({
      argv: shell(external ? 'true' : fillRoot(this.#command, context.spec)),
      cwd: tree.folder,
      env: {
        ...withCoverage(
          smoke.defaults.requiresSecrets === false ? withStatedSecretsOnly(context) : env,
          context.coverage,
        ),
        ...context.wallet?.serverVariables,
        PORT: String(port),
        BROWSER: 'none',
      },
      log: this.#log,
      onOutput: (text) => this.#output.add(text),
      redactor,
      signal,
      sandbox,
    });
    // As with `docker compose up -d`, a command that succeeds may leave the serving to another process.
    const handsOver = async (result: ProcessResult): Promise<boolean> =>
      external === true || (exitCodeOf(result) === 0 && (await this.#answers()));
    void this.#process.done.then(handsOver, () => false).then((isServed) => isServed || this.#ended.abort());
  }

  /** Fires when the server's process has ended. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  defect(): Defect | undefined {
    return this.#defect;
  }

  async waitUntilReady(): Promise<'done' | 'port-taken'> {
    const { timeoutMs, url, external } = this.smoke.server;
    if (external && !(await this.#answers()))
      throw infrastructure(`Nothing answers at ${this.url}.`, 'Start the server, or correct its address.');
    const deadline = runningMs() + timeoutMs;
    const findPort = url === AUTOMATIC_URL ? portFinder(this.port, () => this.#process.pids()) : undefined;
    while (!this.ended.aborted && runningMs() < deadline) {
      const found = await findPort?.();
      if (found) [this.port, this.url] = [found, `http://localhost:${found}`];
      const isReady = findPort ? found !== undefined : await this.#answers();
      if (isReady && this.#hasMoved()) return 'port-taken';
      if (isReady) this.#output.note({ from: 0, to: Date.now() }, false);
      if (isReady) return 'done';
      await sleep(findPort ? 10 * POLL_MS : POLL_MS);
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
    return !wasCancelled && !this.ended.aborted && (await this.#answers());
  }

  /** A server that dies under the checks fails, whatever the checks saw before that. */
  async confirmAlive(): Promise<void> {
    // A dev server that restarts itself is away for a moment.
    for (let waited = 0; waited < 5000 && !this.ended.aborted; waited += POLL_MS) {
      if (this.#hasMoved()) throw portTaken(this.smoke.server, this.port);
      if (await this.#answers()) return;
      await sleep(POLL_MS);
    }
    const hasEnded = this.ended.aborted;
    const result = await this.stop();
    this.#fail(`${hasEnded ? describeEnd(result) : 'stopped listening'} while the app was being checked.`, result);
    this.#diedUnderChecks = true;
  }

  /** The cause of a failure is often in what the server printed meanwhile. `checks` are the tier's, in their order. */
  withOutput(outcomes: Outcome[], checks: Check[]): Outcome[] {
    const { spec } = this.context;
    const hidden = new Set(checks.filter((check) => check.hidden).map(({ id }) => id));
    for (const { id, period } of outcomes) if (period) this.#output.note(period, hidden.has(id));
    const withholds = hasHiddenVisits(spec);
    // The check under which a server died has no period. Only the smoke file's are known to run in their order.
    const cutShort = checks.find(({ id }) => outcomes.some((each) => each.id === id && each.status === 'not-run'));
    if (this.#diedUnderChecks && cutShort?.about && !cutShort.hidden)
      this.#output.note({ from: this.#output.notedUntil, to: Date.now() }, false);
    const visibleLog = withholds ? this.#log.replace(/log$/, 'visible.log') : this.#log;
    if (withholds && outcomes.some(failed)) writeFileSync(visibleLog, this.#output.forAgent(spec));

    return outcomes.map((outcome) => {
      const { id, period, diagnostics, attachments = [] } = outcome;
      if (!failed(outcome)) return outcome;
      const log = { name: 'server output', path: hidden.has(id) ? this.#log : visibleLog };
      if (id === SERVER_ID && this.#diedUnderChecks && withholds)
        return { ...outcome, detailsForAgent: this.#output.forAgent(spec).slice(-4000), attachments: [log] };
      if (!period) return outcome;
      const printed = hidden.has(id) ? this.#output.during(period) : this.#output.forAgent(spec, period);
      const found = printed.trim() ? { [SERVER_OUTPUT]: printed, ...diagnostics } : diagnostics;
      return { ...outcome, diagnostics: found, attachments: [...attachments, log] };
    });
  }

  stop(): Promise<ProcessResult> {
    return this.#process.stop();
  }

  /** Another process may serve for the command, as Docker's does. But an app that went to another port has lost its own. */
  #hasMoved(): boolean {
    const all = listeners(this.#process.pids());
    return all.some(({ ours }) => ours) && all.some(({ port, ours }) => port === this.port && !ours);
  }

  #answers(): Promise<boolean> {
    return answers(new URL(this.url).hostname, this.port);
  }

  #fail(predicate: string, { output }: ProcessResult): void {
    this.#defect = {
      message: `\`${this.#command}\` ${predicate}`,
      details: output,
      attachments: [{ name: 'server output', path: this.#log }],
    };
  }
}
