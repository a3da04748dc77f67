import { setTimeout as sleep } from 'node:timers/promises';
import { pathMatcher } from '../../spec/parse/path-pattern.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { fixedPort } from '../../spec/server-address.js';
import { fingerprintOf } from '../../system/cache.js';
import type { Disk } from '../../system/disk.js';
import { isInstalled, workspaceDisk } from '../workspace-disk.js';
import { startDevServer, type DevServer, type ServerContext } from './dev-server.js';

/** The time that a server's own watcher is given to notice a change. */
const NOTICE_MS = 100;

interface Kept {
  server: DevServer;
  /** All that it was started with. */
  setup: string;
  /** The workspace when it started, less what it reloads by itself. */
  state: string;
  hasFixedPort: boolean;
}

/** Hands out the app's server: a new one, or in watch mode the last one, if a new one could not differ from it. */
export class KeptServer {
  #kept: Kept | undefined;

  constructor(private readonly keeps: boolean) {}

  async take(smoke: Smoke, context: ServerContext & { cache: unknown }): Promise<DevServer> {
    if (!this.keeps || !context.cache || context.spec.services) {
      await this.stop();
      return startDevServer(smoke, context);
    }
    const { command, url } = smoke.server;
    const setup = JSON.stringify([command, url, smoke.defaults.requiresSecrets, context.tree.folder, context.env]);
    const { state, changedAt } = workspaceState(smoke, context);
    const kept = this.#kept;
    if (kept?.setup === setup && kept.state === state && (await kept.server.resume(smoke, context))) {
      await sleep(Math.min(NOTICE_MS, Math.max(0, changedAt + NOTICE_MS - Date.now())));
      return kept.server;
    }
    await this.stop();
    const server = await startDevServer(smoke, context);
    this.#kept = { server, setup, state, hasFixedPort: fixedPort(smoke.server) !== undefined };
    return server;
  }

  /** At the end of a validation. Tests and judges change a server's state, which the next validation must not start from. */
  async release(server: DevServer): Promise<void> {
    if (server !== this.#kept?.server) await server.stop();
    else if (server.wasActedOn || server.defect()) await this.stop();
  }

  /** Before a command, which may start the app for tests of its own. */
  async freeFixedPort(): Promise<void> {
    if (this.#kept?.hasFixedPort) await this.stop();
  }

  async stop(): Promise<void> {
    const kept = this.#kept;
    await kept?.server.stop();
    if (this.#kept === kept) this.#kept = undefined;
  }
}

function workspaceState({ server }: Smoke, { tree }: ServerContext): { state: string; changedAt: number } {
  const isReloaded = pathMatcher(server.reloads);
  const fixed: Disk = new Map();
  let changedAt = 0;
  for (const [file, entry] of workspaceDisk(tree)) {
    if (isReloaded(file) && !isInstalled(file)) changedAt = Math.max(changedAt, entry.changedAt);
    else if (entry.kind !== 'folder') fixed.set(file, entry);
  }
  return { state: fingerprintOf(fixed), changedAt };
}
