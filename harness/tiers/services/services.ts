import type { Defect } from '../../model/check.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { fixedPort, urlOnPort } from '../../spec/server-address.js';
import type { Spec } from '../../spec/spec.js';
import { variableValues } from '../../spec/variables.js';
import { infrastructure, messageOf } from '../../system/abort.js';
import { withoutSecrets, type Environment } from '../../system/environment.js';
import { freePort } from '../../system/ports.js';
import { fillPlaceholders } from '../../system/text.js';
import type { Mailbox } from './mailbox.js';
import { ServiceProcess, type ServiceHost } from './service-process.js';

export const MAILBOX_VARIABLE = 'HARNESS_MAILBOX_URL';

/** One set of the spec's services, with new ports and no data. */
export class Services {
  /** The spec's `env`, filled in. */
  readonly env: Environment = {};
  /** What the placeholders of the spec stand for. */
  readonly values: Record<string, string> = {};
  readonly ports: number[] = [];
  /** The port that `env` has promised for the app's server, if it names its address. */
  appPort: number | undefined;
  mailbox: Mailbox | undefined;
  readonly #processes = new Map<string, ServiceProcess>();

  /** Starts them in order, each once the one before is ready. */
  async start({ services = {}, env = {}, root, smoke }: Spec, host: ServiceHost): Promise<void> {
    const names = Object.keys(services);
    const distinct = new Set<number>();
    while (distinct.size <= names.length) distinct.add(await freePort());
    const [spare, ...ports] = distinct;
    this.ports.push(...ports);
    Object.assign(this.values, variableValues(host.env), { root });
    for (const [index, name] of names.entries()) this.values[`services.${name}.port`] = String(ports[index]);
    const namesApp = Object.values(env).some((value) => /\{(port|url)\}/.test(value));
    const address = smoke && namesApp ? this.#promiseAddress(smoke.server, spare!) : {};
    for (const [name, value] of Object.entries(env))
      this.env[name] = fillPlaceholders(value, { ...this.values, ...address });

    for (const [index, [name, service]] of Object.entries(services).entries()) {
      if (service.builtin) await this.#startMailbox(name, ports[index]!);
      else {
        const withEnv = { ...host, env: { ...host.env, ...this.env } };
        const process = new ServiceProcess(name, service, ports[index]!, this.values, withEnv);
        this.#processes.set(name, process);
        await process.waitUntilReady();
      }
    }
  }

  defectOf(name: string): Defect | undefined {
    return this.#processes.get(name)?.defect();
  }

  /** In reverse order, since a later one may use an earlier one. */
  async stop(): Promise<void> {
    for (const process of [...this.#processes.values()].toReversed()) await process.stop().catch(() => {});
    await this.mailbox?.stop();
  }

  #promiseAddress(server: Smoke['server'], spare: number): { port: string; url: string } {
    const port = fixedPort(server) ?? spare;
    this.appPort = port;
    return { port: String(port), url: new URL(urlOnPort(server, port)).origin };
  }

  async #startMailbox(name: string, port: number): Promise<void> {
    // Its packages are slow to load.
    const { startMailbox } = await import('./mailbox.js');
    this.mailbox = await startMailbox(port).catch((error: unknown) => {
      throw infrastructure(`The service "${name}" does not start.`, 'Run again.', messageOf(error));
    });
    this.env[MAILBOX_VARIABLE] = this.mailbox.url;
  }
}

/** Runs `use` with new services, which end with it whatever happens. */
export async function withServices<Result>(
  spec: Spec,
  host: ServiceHost,
  use: (services: Services) => Promise<Result>,
): Promise<Result> {
  const services = new Services();
  try {
    await services.start(spec, host);
    return await use(services);
  } finally {
    await services.stop();
  }
}

/** What the spec's `env` states is passed on, whatever it is called. */
export function withStatedSecretsOnly({ env, services }: { env: Environment; services?: Services }): Environment {
  return { ...withoutSecrets(env), ...services?.env };
}
