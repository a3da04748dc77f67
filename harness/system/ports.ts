import { once } from 'node:events';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import net, { type AddressInfo } from 'node:net';
import { bestEffort, unlessMissing } from './errors.js';
import { execSync } from './exec.js';

export interface Listener {
  port: number;
  /** Whether one of the given processes holds the socket. */
  ours: boolean;
}

export async function freePort(): Promise<number> {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** `localhost` is two addresses, and a server may bind either. */
export async function answers(hostname: string, port: number): Promise<boolean> {
  const hosts = hostname.endsWith('localhost') ? ['127.0.0.1', '::1'] : [hostname.replace(/^\[|\]$/g, '')];
  return (await Promise.all(hosts.map((host) => connects(host, port)))).includes(true);
}

async function connects(host: string, port: number): Promise<boolean> {
  const socket = net.connect({ host, port });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(2000) });
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/** Every listening TCP socket of this machine. */
export function listeners(pids: number[]): Listener[] {
  return process.platform === 'linux' ? fromProc(pids) : fromLsof(pids);
}

const LISTEN_STATE = '0A';

function fromProc(pids: number[]): Listener[] {
  const rows = ['tcp', 'tcp6']
    .flatMap((table) => unlessMissing(() => readFileSync(`/proc/net/${table}`, 'utf8').split('\n')) ?? [])
    .map((row) => row.trim().split(/\s+/))
    .filter((columns) => columns[3] === LISTEN_STATE);
  const held = new Set(pids.flatMap(openFiles));
  return rows.map((columns) => ({
    port: Number.parseInt(columns[1]?.split(':')[1] ?? '', 16),
    ours: held.has(`socket:[${columns[9]}]`),
  }));
}

function openFiles(pid: number): (string | undefined)[] {
  const folder = `/proc/${pid}/fd`;
  return (bestEffort(() => readdirSync(folder)) ?? []).map((name) =>
    bestEffort(() => readlinkSync(`${folder}/${name}`)),
  );
}

function fromLsof(pids: number[]): Listener[] {
  const { stdout } = execSync(['lsof', '-nP', '-iTCP', '-sTCP:LISTEN', '-Fpn']);
  return stdout.split(/^p/m).flatMap((block) => {
    const ours = pids.includes(Number.parseInt(block, 10));
    return [...block.matchAll(/^n.*:(\d+)$/gm)].map((match) => ({ port: Number(match[1]), ours }));
  });
}
