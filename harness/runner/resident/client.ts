import { setTimeout as sleep } from 'node:timers/promises';
import { killOrphans } from '../../store/lock.js';
import { connectTo, type Channel } from '../../system/channel.js';
import type { Environment } from '../../system/environment.js';
import { bestEffort } from '../../system/errors.js';
import { isRunning } from '../../system/process-identity.js';
import type { LoopMessage, LoopProcess, ParentMessage, Stay } from '../messages.js';
import { removeResidentRecords, residentRecord, residentRecords, type ResidentRecord } from './record.js';

const GREETING_MS = 2000;
const EXIT_MS = 10_000;
const POLL_MS = 20;

/** Gives undefined if the workspace has none, or one that is dead, busy, silent or started on other terms. */
export async function findResident({ workspace, key }: Stay, env: Environment): Promise<LoopProcess | undefined> {
  const record = residentRecord(workspace, env).read();
  if (!record) return undefined;
  if (!isRunning(record.process)) return void (await killOrphans([record.tag]));
  if (record.key !== key) return undefined;
  const channel = await connectTo<LoopMessage, ParentMessage>(record.socket).catch(() => undefined);
  const greeting = await Promise.race([channel?.receive(), sleep(GREETING_MS, undefined, { ref: false })]);
  if (channel && greeting) return new Resident(record, channel);
  channel?.close();
  return undefined;
}

/** Has every project's resident end, and says how many there were. One that is busy ends after its validation. */
export async function endResidents(env: Environment, isDryRun = false): Promise<number> {
  const records = residentRecords(env);
  const running = records.filter((record) => isRunning(record.process));
  if (isDryRun) return running.length;
  removeResidentRecords(env);
  await Promise.all(records.map(afterExit));
  return running.length;
}

async function afterExit({ process: identity, tag }: ResidentRecord): Promise<void> {
  for (let waited = 0; isRunning(identity) && waited < EXIT_MS; waited += POLL_MS) await sleep(POLL_MS);
  if (!isRunning(identity)) await killOrphans([tag]);
}

class Resident implements LoopProcess {
  readonly tag: string;
  readonly exited: Promise<string>;
  #listener: (message: LoopMessage) => void = () => {};
  #isLeft = false;

  constructor(
    private readonly record: ResidentRecord,
    private readonly channel: Channel<LoopMessage, ParentMessage>,
  ) {
    this.tag = record.tag;
    this.exited = this.#readAll();
  }

  get isOpen(): boolean {
    return this.channel.isOpen;
  }

  send(message: ParentMessage): void {
    this.channel.send(message);
  }

  listen(listener: (message: LoopMessage) => void): void {
    this.#listener = listener;
  }

  cancel(): void {
    if (isRunning(this.record.process)) bestEffort(() => process.kill(this.record.process.pid, 'SIGTERM'));
  }

  leave(): void {
    this.#isLeft = true;
    this.channel.close();
  }

  async close(): Promise<void> {
    if (this.#isLeft) return;
    this.cancel();
    this.channel.close();
    await afterExit(this.record);
  }

  async #readAll(): Promise<string> {
    for (let message = await this.channel.receive(); message; message = await this.channel.receive())
      this.#listener(message);
    return 'in the background';
  }
}
