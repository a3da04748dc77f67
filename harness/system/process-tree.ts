import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from './environment.js';
import { bestEffort } from './errors.js';
import { execSync } from './exec.js';

const GRACE_MS = 3000;
const POLL_MS = 20;

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  zombie: boolean;
  environment: string;
}

/**
 * A child and all that it starts. A process group alone misses descendants that detach, so they are also known by a
 * random tag that they inherit in their environment, and by their parents.
 */
export class ProcessTree {
  leader: number | undefined;

  constructor(readonly tag: string = randomUUID()) {}

  /** Our own tags are passed on even in an environment built from nothing, so that a later process finds the child. */
  tagged(env: Environment): Environment {
    const inherited = env.HARNESS_PROCESS_TAGS ?? process.env.HARNESS_PROCESS_TAGS;
    return { ...env, HARNESS_PROCESS_TAGS: [inherited, this.tag].filter(Boolean).join(',') };
  }

  pids(known: number[] = []): number[] {
    const rows = (process.platform === 'linux' ? readProc() : readPs()).filter((row) => !row.zombie);
    const roots = rows.filter(
      (row) => row.group === this.leader || known.includes(row.pid) || row.environment.includes(this.tag),
    );
    const members = new Set(roots.map((row) => row.pid));
    for (const pid of members) {
      for (const row of rows) if (row.parent === pid) members.add(row.pid);
    }
    return [...members];
  }

  async end(): Promise<void> {
    let alive = this.pids();
    send(alive, 'SIGTERM');
    // A process stuck in the kernel outlives even SIGKILL, so the wait has an end.
    for (let waited = 0; alive.length > 0 && waited < 2 * GRACE_MS; waited += POLL_MS) {
      if (waited >= GRACE_MS) send(alive, 'SIGKILL');
      await sleep(POLL_MS);
      alive = this.pids(alive);
    }
  }
}

/** Here and below: any process may have exited, or belong to another user. */
function send(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) bestEffort(() => process.kill(pid, signal));
}

function readProc(): ProcessRow[] {
  const read = (pid: string, file: string): string =>
    bestEffort(() => readFileSync(`/proc/${pid}/${file}`, 'latin1')) ?? '';
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const stat = read(pid, 'stat');
      const [state, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      return stat ? [toRow([pid, parent, group, state], read(pid, 'environ'))] : [];
    });
}

function readPs(): ProcessRow[] {
  return execSync(['ps', '-axEww', '-o', 'pid=,ppid=,pgid=,state=,command='])
    .stdout.trim()
    .split('\n')
    .map((line) => toRow(line.trim().split(/\s+/, 4), line));
}

function toRow([pid, parent, group, state]: (string | undefined)[], environment: string): ProcessRow {
  return { pid: Number(pid), parent: Number(parent), group: Number(group), zombie: state?.[0] === 'Z', environment };
}
