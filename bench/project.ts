import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { CLEAN_ROOM_ID } from '../harness/model/check.js';
import type { Validation } from '../harness/model/results.js';
import type { Environment } from '../harness/system/environment.js';

export const REPO = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = path.join(REPO, 'dist/harness/cli/main.js');
export const GIT = 'git -c user.name=bench -c user.email=bench@localhost -c commit.gpgSign=false -c gc.auto=0';

/** An object is written as JSON, which is YAML too. */
export type Files = Record<string, string | object>;

export interface LoggedEvent {
  type: string;
  at: string;
  durationMs?: number;
  validation?: Validation;
}

export function cleanRoomMs({ validation }: LoggedEvent): number {
  return validation!.outcomes.find(({ id }) => id === CLEAN_ROOM_ID)!.durationMs;
}

/** A user's project in a scratch folder, with a cache of its own. */
export class BenchProject {
  readonly root: string;
  readonly env: Environment;

  constructor(scratch: string, env: Environment) {
    this.root = path.join(scratch, 'project');
    this.env = { ...env, XDG_CACHE_HOME: path.join(scratch, 'cache') };
    this.write({ 'package.json': { private: true, type: 'module' }, 'prd.md': 'Build it.', 'empty/README.md': '' });
  }

  write(files: Files, folder = '.'): void {
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(this.root, folder, name);
      mkdirSync(path.dirname(file), { recursive: true });
      writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
    }
  }

  replace(file: string, text: string, replacement: string): void {
    this.write({ [file]: readFileSync(path.join(this.root, file), 'utf8').replace(text, replacement) });
  }

  /** Writes a spec whose agent is a shell script, and returns its path. An agent that changes nothing would not pass. */
  spec(name: string, keys: object, script = 'date >> turns'): string {
    const generator = { provider: 'command', command: '/bin/sh', args: ['-c', script, 'agent'] };
    this.write({ [`specs/${name}.yaml`]: { name, prd: 'prd.md', seed: { path: 'empty' }, generator, ...keys } });
    return `specs/${name}.yaml`;
  }

  /** Throws unless it exits with 0, so that no figure is that of a failure. */
  async time([file, ...args]: string[], env: Environment = {}): Promise<{ ms: number; stdout: string }> {
    const startedAt = performance.now();
    const { stdout } = await promisify(execFile)(file!, args, { cwd: this.root, env: { ...this.env, ...env } });
    return { ms: performance.now() - startedAt, stdout };
  }

  shell(line: string): Promise<{ ms: number }> {
    return this.time(['/bin/sh', '-ec', line]);
  }

  async harness(args: string[], env?: Environment): Promise<number> {
    return (await this.time([process.execPath, CLI, ...args], env)).ms;
  }

  validate(spec: string, workspace: string): Promise<number> {
    return this.harness(['validate', spec, '--workspace', workspace]);
  }

  newestRun(): string {
    const runs = path.join(this.root, 'runs');
    const names = readdirSync(runs).filter((name) => /^\d{4}-/.test(name));
    return path.join(runs, names.toSorted().at(-1)!);
  }

  /** The events of this type in the newest run. */
  events(type: string): LoggedEvent[] {
    const lines = readFileSync(path.join(this.newestRun(), 'events.jsonl'), 'utf8').trim().split('\n');
    return lines.map((line) => JSON.parse(line) as LoggedEvent).filter((event) => event.type === type);
  }

  lastEvent(type: string): LoggedEvent {
    return this.events(type).at(-1)!;
  }

  msBetween(from: string, to: string): number {
    return Date.parse(this.lastEvent(to).at) - Date.parse(this.lastEvent(from).at);
  }
}
