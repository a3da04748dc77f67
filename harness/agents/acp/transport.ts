import { appendFileSync, createReadStream } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { Digest } from '../../system/digest.js';
import { bestEffort } from '../../system/errors.js';
import type { ProcessResult } from '../../system/process.js';
import type { Turn } from '../agent.js';
import { startAgentProcess } from '../containment.js';
import type { AcpLaunch } from './launch.js';

/** How long an agent gets to save its session and exit, once its input is closed. */
const EXIT_GRACE_MS = 1000;

const messageSchema = z.looseObject({ jsonrpc: z.literal('2.0') });

export interface Transport {
  stream: Stream;
  /** Ends the process tree. The result's output is what the agent printed outside the protocol. */
  close(): Promise<ProcessResult>;
}

/**
 * Starts the agent and relays its messages. They stay out of the turn's log: text is streamed in pieces, and a secret
 * that spans two messages would pass the redactor.
 */
export function openTransport(turn: Turn, { argv, env }: AcpLaunch, scratch: string, onLine: () => void): Transport {
  const rawLog = path.join(scratch, 'output.log');
  let incoming: ReadableStreamDefaultController<AnyMessage> | undefined;
  const readable = new ReadableStream<AnyMessage>({
    start: (controller) => void (incoming = controller),
    cancel: () => (incoming = undefined),
  });
  // The process must outlive the turn's signal, to receive the cancellation.
  const child = startAgentProcess(
    { ...turn, log: rawLog, signal: new AbortController().signal },
    {
      argv,
      env,
      stdin: 'pipe',
      onStdoutLine(line) {
        onLine();
        const message = parseMessage(line);
        if (message) incoming?.enqueue(message);
      },
    },
  );
  const closeInput = (): void => incoming?.close();
  const ended = child.done.then(closeInput, closeInput);
  const writable = new WritableStream<AnyMessage>({
    write: (message) => void (child.input.writableEnded || child.input.write(`${JSON.stringify(message)}\n`)),
  });

  return {
    stream: { readable, writable },
    async close(): Promise<ProcessResult> {
      child.input.end();
      await Promise.race([ended, sleep(EXIT_GRACE_MS, undefined, { ref: false })]);
      const result = await child.stop();
      return { ...result, output: await keepOtherOutput(rawLog, turn.log) };
    },
  };
}

function parseMessage(line: string): AnyMessage | undefined {
  // The SDK checks the rest of the message.
  return bestEffort(() => messageSchema.parse(JSON.parse(line)) as AnyMessage);
}

async function keepOtherOutput(rawLog: string, log: string): Promise<string> {
  const digest = new Digest();
  for await (const line of createInterface({ input: createReadStream(rawLog) })) {
    if (!line || parseMessage(line)) continue;
    digest.add(line);
    appendFileSync(log, `${line}\n`);
  }
  return digest.toString();
}
