import { infrastructure } from '../../system/abort.js';
import { exitCodeOf } from '../../system/process.js';
import { clip } from '../../system/text.js';
import type { AgentSession, Turn, TurnResult } from '../agent.js';
import { ProviderBusy } from '../provider-busy.js';
import { turnResultOf, type StreamedProcess } from './run-process.js';
import type { Preset } from './preset.js';
import { refusalOf } from './refusal.js';
import type { Failure } from './stream.js';

const MAX_EVIDENCE_BYTES = 4000;

/** How a preset's turn ended. Throws if the cause is the provider and not the agent. */
export function outcomeOf(preset: Preset, turn: Turn, streamed: StreamedProcess): TurnResult {
  const { end, answered, sessionId, totals } = streamed.transcript;
  const resumed = sessionId === turn.resume?.id ? turn.resume : undefined;
  const session = sessionId === undefined ? undefined : { id: sessionId, totals: totals ?? resumed?.totals };
  const result = { ...turnResultOf(streamed), session };
  if (result.ending === 'finished' && end) return result;

  const failure = lastFailure(streamed);
  const status = failure?.status ?? preset.statusByExitCode?.[exitCodeOf(streamed.result) ?? 0];
  const lines = streamed.result.output.split('\n');
  const stderr = stderrOf(lines);
  // Once the model has answered, a refusal on stderr may be one that it got past. A used-up quota does not pass.
  const afterLastEvent = end ? '' : stderrOf(lines.slice(lines.findLastIndex(isEvent) + 1));
  const isQuota = !end && refusalOf({ message: stderr }) === 'quota';
  let message = '';
  if (failure) message = failure.message;
  else if (!answered || isQuota) message = stderr;
  else if (result.ending === 'stopped') message = afterLastEvent;
  // A conversation in which the model has said nothing may not be on disk.
  throwIfRefused(preset, turn, { message, status }, { stderr, session: answered || resumed ? session : turn.resume });

  const output = clip([failure?.message, stderr].filter(Boolean).join('\n'), MAX_EVIDENCE_BYTES);
  if (result.ending === 'stopped' && !answered) {
    const remedy = `Check its network, its login and its quota, or raise "timeoutMs". Its full output is in ${turn.log}.`;
    throw infrastructure(`${preset.title} had no answer from its model, and ${result.summary}.`, remedy, output);
  }
  if (result.ending !== 'finished') return { ...result, output };
  return { ...result, output, ending: 'crashed', summary: 'exited without its final event' };
}

export function lastFailure({ transcript: { end, retries } }: StreamedProcess): Failure | undefined {
  return end ? end.failure : retries.at(-1);
}

/** Throws if the failure is a provider's refusal. */
export function throwIfRefused(
  { title, remedies }: { title: string; remedies: { login: string } },
  { home }: Turn,
  failure: Failure,
  { stderr = '', session }: { stderr?: string; session?: AgentSession } = {},
): void {
  const refusal = refusalOf(failure);
  const evidence = clip(failure.message || stderr, MAX_EVIDENCE_BYTES);
  if (refusal === 'outage' || refusal === 'rate-limit')
    throw Object.assign(new ProviderBusy(refusal, title, evidence), { session });
  if (refusal === 'quota') {
    const remedy = 'Wait for the limit to reset, or raise it with the provider; then resume with --continue.';
    throw infrastructure(`${title} is out of quota.`, remedy, evidence);
  }
  if (refusal === 'login') {
    const note = home ? ' Under "isolate" or "sandbox" a saved login is out of its reach, so use the variable.' : '';
    throw infrastructure(`${title} is not logged in, or its key was refused.`, remedies.login + note, evidence);
  }
}

/** The stream's lines are left out: they quote the app's output, whose own 401 says nothing of the agent's login. */
function stderrOf(lines: string[]): string {
  return lines.filter((line) => !isEvent(line) && !/^(\[…\]|\s+at )/.test(line)).join('\n');
}

function isEvent(line: string): boolean {
  return line.startsWith('{"');
}
