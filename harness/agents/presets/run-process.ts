import { describeEnd, exitCodeOf, type ProcessResult } from '../../system/process.js';
import { oneLine } from '../../system/text.js';
import type { Turn, TurnResult } from '../agent.js';
import { startAgentProcess, type AgentProcess } from '../containment.js';
import { jsonOf, type Parser } from './stream.js';
import { Transcript } from './transcript.js';

/** How long an agent may linger after its final event. */
const GRACE_MS = 5000;

export interface StreamOptions {
  parser: Parser;
  graceMs?: number;
  /** Gets each line that is not part of the stream. */
  onOtherLine?: (line: string) => void;
}

export interface StreamedProcess {
  transcript: Transcript;
  result: ProcessResult;
}

/** Runs an agent's process and reads its stream. Ends one that lingers, or that keeps retrying a refused login. */
export async function runStreaming(
  turn: Turn,
  agentProcess: AgentProcess,
  options: StreamOptions,
): Promise<StreamedProcess> {
  const { parser, graceMs = GRACE_MS, onOtherLine } = options;
  const transcript = new Transcript(turn);
  let lingering: NodeJS.Timeout | undefined;
  const onStdoutLine = (line: string): void => {
    const json = jsonOf(line);
    const events = parser(json);
    for (const event of events ?? []) transcript.add(event);
    const isStream = events !== undefined || (json !== undefined && transcript.sessionId !== undefined);
    if (!isStream) onOtherLine?.(line);
    // A quick program's first lines can arrive before `child` is assigned.
    if (transcript.loginRefused) queueMicrotask(() => void child.stop());
    // A heartbeat must not keep a finished agent alive, but a wrapper script's own output does.
    if (!events?.length && (isStream || !onOtherLine)) return;
    clearTimeout(lingering);
    if (transcript.end) lingering = setTimeout(() => void child.stop(), graceMs);
  };
  const child = startAgentProcess(turn, { ...agentProcess, onStdoutLine }, turn.receipt);
  const result = await child.done.finally(() => clearTimeout(lingering));
  transcript.flush();
  // A CLI may report the signal that ended it as an error of its own, which would hide the cause.
  if (transcript.end?.failure && ('limitMs' in result.end || transcript.loginRefused)) transcript.end = undefined;
  turn.signal.throwIfAborted();
  return { transcript, result };
}

/** Uses both the stream and the exit code, since either can show that the turn failed. */
export function turnResultOf({ transcript: { end }, result }: StreamedProcess): TurnResult {
  const exitCode = exitCodeOf(result);
  const shared = { exitCode, durationMs: result.durationMs, output: result.output };
  if (end?.failure) {
    return { ...shared, ending: 'crashed', summary: `reported an error (${oneLine(end.failure.message, 300)})` };
  }
  if (result.end.reason === 'exit') {
    return { ...shared, ending: exitCode === 0 ? 'finished' : 'crashed', summary: describeEnd(result) };
  }
  return end
    ? { ...shared, ending: 'finished', summary: 'finished, but did not exit and was stopped' }
    : { ...shared, ending: 'stopped', summary: describeEnd(result) };
}
