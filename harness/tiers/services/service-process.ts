import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Defect } from '../../model/check.js';
import type { Service } from '../../spec/schemas/services.js';
import { infrastructure } from '../../system/abort.js';
import { runningMs } from '../../system/clock.js';
import { answers } from '../../system/ports.js';
import {
  describeEnd,
  exitCodeOf,
  runProcess,
  shell,
  startProcess,
  type ProcessOptions,
  type ProcessResult,
  type RunningProcess,
} from '../../system/process.js';
import { widened } from '../../system/sandbox.js';
import { makeSocketScratch, remove } from '../../system/scratch.js';
import { duration, fillShellLine } from '../../system/text.js';

const POLL_MS = 50;

export type ServiceHost = Pick<ProcessOptions, 'cwd' | 'env' | 'redactor' | 'signal' | 'sandbox'> & {
  logs: string;
  /** Asked when a service does not start. If they all start on the seed, the agent's work is at fault. */
  servicesStartOnSeed?: () => Promise<boolean>;
};

/** A service that is a command of the spec. */
export class ServiceProcess {
  readonly #dataDir = makeSocketScratch('service');
  readonly #values: Record<string, string>;
  readonly #options: Omit<ProcessOptions, 'argv'>;
  readonly #process: RunningProcess;
  readonly #startsOnSeed: ServiceHost['servicesStartOnSeed'];
  #result: ProcessResult | undefined;
  #startDefect: Defect | undefined;

  constructor(
    private readonly name: string,
    private readonly service: Service,
    private readonly port: number,
    values: Record<string, string>,
    { logs, env, servicesStartOnSeed, ...host }: ServiceHost,
  ) {
    this.#startsOnSeed = servicesStartOnSeed;
    this.#values = { ...values, port: String(port), dataDir: this.#dataDir };
    const sandbox = widened(host.sandbox, { writable: [this.#dataDir] });
    this.#options = {
      ...host,
      sandbox,
      env: { ...env, PORT: String(port) },
      log: path.join(logs, `service-${name}.log`),
    };
    this.#process = startProcess({ ...this.#options, argv: shell(fillShellLine(service.command!, this.#values)) });
    this.#process.done.then(
      (result) => (this.#result = result),
      () => {},
    );
  }

  /** Aborts if it ends first or takes too long, unless the agent has broken it. No attempt is charged for an abort. */
  async waitUntilReady(): Promise<void> {
    const { command, ready, timeoutMs } = this.service;
    const deadline = runningMs() + timeoutMs;
    let probe: ProcessResult | undefined;
    while (!this.#result && runningMs() < deadline) {
      probe = ready === undefined ? undefined : await this.#probe(ready, deadline - runningMs());
      if (probe ? exitCodeOf(probe) === 0 : await answers('localhost', this.port)) return;
      await sleep(POLL_MS);
    }
    this.#options.signal.throwIfAborted();
    const ended = this.#result;
    const cause = ended ? `${describeEnd(ended)} before it was ready` : `was not ready within ${duration(timeoutMs)}`;
    const { output } = await this.#process.stop();
    const message = `The service "${this.name}" (\`${command}\`) ${cause}.`;
    const details = [output, probe && `\`${ready}\` ${describeEnd(probe)}.`, probe?.output].filter(Boolean).join('\n');
    const remedy = 'It starts before the commands, and must stay in the foreground and listen on {port}.';
    if (!(await this.#startsOnSeed?.())) throw infrastructure(message, remedy, details);
    this.#startDefect = {
      message: `${message} It starts on the seed, so a change to the workspace broke it.`,
      details,
    };
  }

  /** Set if it did not start, or has ended by itself. */
  defect(): Defect | undefined {
    if (this.#startDefect || !this.#result) return this.#startDefect;
    const { end, output } = this.#result;
    const message = `The service "${this.name}" ${describeEnd(this.#result)} while the app was being checked.`;
    if (end.reason === 'exit' && end.signal === 'SIGKILL') throw infrastructure(message, 'Check free memory.', output);
    return { message, details: output, attachments: [{ name: 'service output', path: this.#options.log }] };
  }

  async stop(): Promise<void> {
    await this.#process.stop().finally(() => remove(this.#dataDir));
  }

  #probe(line: string, timeoutMs: number): Promise<ProcessResult> {
    const log = this.#options.log.replace(/\.log$/, '.ready.log');
    return runProcess({ ...this.#options, argv: shell(fillShellLine(line, this.#values)), log, timeoutMs });
  }
}
