import { once } from 'node:events';
import { appendFileSync, closeSync, mkdirSync, openSync } from 'node:fs';
import path from 'node:path';
import { PassThrough, type Writable } from 'node:stream';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { runningMs } from './clock.js';
import { Digest } from './digest.js';
import type { Environment } from './environment.js';
import { spawnDetached, type Argv } from './exec.js';
import { OutputFile, withBlockingOutput } from './output-file.js';
import { ProcessTree } from './process-tree.js';
import { reportProgress } from './process-progress.js';
import type { Redactor } from './redactor.js';
import { confined, type CodeSandbox } from './sandbox.js';
import { duration } from './text.js';

const POLL_MS = 25;
const EAGER_MS = 10;

export interface ProcessOptions {
  argv: Argv;
  cwd: string;
  env: Environment;
  /** Both streams are appended to this file, redacted. */
  log: string;
  redactor: Redactor;
  signal: AbortSignal;
  /** Given for the workspace's code, where the spec has it contained. */
  sandbox?: CodeSandbox;
  timeoutMs?: number;
  idleMs?: number;
  /** Silence does not count against `idleMs` while the process waits for us. */
  isWaitingForUs?: () => boolean;
  /** A file to read, or a pipe to write to. With neither, the input is closed. */
  stdin?: { file: string } | 'pipe';
  onStdoutLine?: (line: string) => void;
  withoutPreload?: true;
  /** Gets whole lines of both streams, redacted. */
  onOutput?: (text: string) => void;
  /** Once `runProcess` has taken a while, it gets the time so far and the last line, every second. */
  onProgress?: (text: string) => void;
}

export type ProcessEnd =
  | { reason: 'exit'; exitCode: number | null; signal: NodeJS.Signals | null }
  | { reason: 'timeout' | 'idle'; limitMs: number }
  | { reason: 'stopped' }
  | { reason: 'not-started'; code: string };

export interface ProcessResult {
  end: ProcessEnd;
  durationMs: number;
  /** The lines worth reading; the log has them all. */
  output: string;
}

export interface RunningProcess {
  /** Settles once the whole tree has ended and its output is in the log. */
  done: Promise<ProcessResult>;
  stop(): Promise<ProcessResult>;
  pids(): number[];
  /** Reaches the child if `stdin` is a pipe. */
  input: Writable;
}

export function shell(commandLine: string): Argv {
  return ['/bin/sh', '-c', commandLine];
}

/** Runs a process to its end. Throws only when the run is cancelled. */
export async function runProcess(options: ProcessOptions): Promise<ProcessResult> {
  options.signal.throwIfAborted();
  const progress = options.onProgress && reportProgress(options.onProgress);
  const result = await startProcess({ onOutput: progress?.onOutput, ...options }).done.finally(progress?.stop);
  options.signal.throwIfAborted();
  // Node's permission model refuses to read the preload.
  const isRefused = result.output.includes('ERR_ACCESS_DENIED') && result.output.includes('blocking-output.cjs');
  return isRefused && !options.withoutPreload ? runProcess({ ...options, withoutPreload: true }) : result;
}

export function startProcess(options: ProcessOptions): RunningProcess {
  options.signal.throwIfAborted();
  const startedAt = runningMs();
  const output = captureOutput(options);
  const tree = new ProcessTree();
  let end: ProcessEnd | undefined;
  const input = new PassThrough();
  let wake = (): void => {};
  const endAs = (ended: ProcessEnd): void => {
    end ??= ended;
    wake();
  };
  const pause = (ms: number): Promise<void> =>
    new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      wake = (): void => resolve(clearTimeout(timer));
    });
  void launch(options, tree, input, output.descriptors).then(endAs);

  async function supervise(): Promise<ProcessResult> {
    let lastOutputAt = startedAt;
    let silentSince = startedAt;
    let hadOutput = false;
    try {
      for (;;) {
        // A FIFO holds little, so a child that has just written is looked at again soon.
        await (hadOutput ? yieldTurn() : pause(runningMs() - lastOutputAt < EAGER_MS ? 1 : POLL_MS));
        hadOutput = output.read();
        const now = runningMs();
        if (hadOutput) lastOutputAt = now;
        if (hadOutput || options.isWaitingForUs?.()) silentSince = now;
        end ??= limitReached(options, now - startedAt, now - silentSince);
        if (end) break;
      }
    } finally {
      await tree.end();
    }
    const durationMs = runningMs() - startedAt;
    return { end, durationMs, output: await output.finish() };
  }

  const done = supervise();
  return {
    done,
    input,
    pids: (): number[] => tree.pids(),
    stop: (): Promise<ProcessResult> => {
      endAs({ reason: 'stopped' });
      return done;
    },
  };
}

async function launch(
  options: ProcessOptions,
  tree: ProcessTree,
  input: PassThrough,
  descriptors: [number, number],
): Promise<ProcessEnd> {
  try {
    const { argv, env: given } = options.sandbox ? confined(options, options.sandbox) : options;
    const own = options.onStdoutLine || options.withoutPreload ? given : withBlockingOutput(given);
    const env = tree.tagged({ ...own, PWD: options.cwd });
    const stdin = typeof options.stdin === 'object' ? openSync(options.stdin.file, 'r') : (options.stdin ?? 'ignore');
    const child = spawnDetached(argv, { cwd: options.cwd, env, stdio: [stdin, ...descriptors] });
    if (typeof stdin === 'number') closeSync(stdin);
    if (child.stdin) input.pipe(child.stdin).on('error', () => input.resume());
    tree.leader = child.pid;
    if (!child.pid) throw await child;
    await once(child, 'exit');
    return { reason: 'exit', exitCode: child.exitCode, signal: child.signalCode };
  } catch (error) {
    return { reason: 'not-started', code: (error as NodeJS.ErrnoException).code ?? String(error) };
  }
}

export function limitReached(
  { signal, timeoutMs, idleMs }: Pick<ProcessOptions, 'signal' | 'timeoutMs' | 'idleMs'>,
  ranMs: number,
  silentMs: number,
): ProcessEnd | undefined {
  if (signal.aborted) return { reason: 'stopped' };
  if (timeoutMs !== undefined && ranMs > timeoutMs) return { reason: 'timeout', limitMs: timeoutMs };
  if (idleMs !== undefined && silentMs > idleMs) return { reason: 'idle', limitMs: idleMs };
  return undefined;
}

interface CapturedOutput {
  descriptors: [number, number];
  read(): boolean;
  finish(): Promise<string>;
}

function captureOutput({ log, redactor, onStdoutLine, onOutput }: ProcessOptions): CapturedOutput {
  mkdirSync(path.dirname(log), { recursive: true });
  const logFile = openSync(log, 'a');
  const digest = new Digest();
  const follow = (onLine?: (line: string) => void): OutputFile =>
    new OutputFile(onLine ? 'file' : 'fifo', redactor, (text) => {
      appendFileSync(logFile, text);
      digest.addText(text);
      onOutput?.(text);
      if (onLine) for (const line of text.split('\n')) if (line) onLine(line);
    });
  const stdout = follow(onStdoutLine);
  // One file keeps the two streams in their true order; they part only when stdout is parsed.
  const stderr = onStdoutLine ? follow() : stdout;
  const files = [...new Set([stdout, stderr])];
  const read = (): boolean => files.map((file) => file.read()).includes(true);
  return {
    descriptors: [stdout.descriptor, stderr.descriptor],
    read,
    async finish(): Promise<string> {
      while (read()) await yieldTurn();
      for (const file of files) file.close();
      closeSync(logFile);
      return digest.toString();
    },
  };
}

export function exitCodeOf({ end }: ProcessResult): number | null {
  return end.reason === 'exit' ? end.exitCode : null;
}

/** Completes a sentence whose subject is the process. */
export function describeEnd({ end }: ProcessResult): string {
  switch (end.reason) {
    case 'exit':
      return end.signal ? `was ended by ${end.signal}` : `exited with code ${end.exitCode}`;
    case 'timeout':
      return `was stopped at its time limit of ${duration(end.limitMs)}`;
    case 'idle':
      return `was stopped after printing nothing for ${duration(end.limitMs)}`;
    case 'stopped':
      return 'was stopped';
    case 'not-started':
      return `could not be started (${end.code})`;
  }
}
