import { setTimeout as sleep } from 'node:timers/promises';
import { RequestError } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { Abort, infrastructure } from '../../system/abort.js';
import { describeEnd, exitCodeOf, type ProcessEnd, type ProcessResult } from '../../system/process.js';
import { withScratch } from '../../system/scratch.js';
import type { AgentSession, Turn, TurnResult } from '../agent.js';
import { ProviderBusy } from '../provider-busy.js';
import { Conversation } from './conversation.js';
import { describeError, providerAbort } from './errors.js';
import { notInstalled, type AcpLaunch } from './launch.js';
import { watchLimits } from './limits.js';
import { Transcript } from './transcript.js';
import { openTransport } from './transport.js';

/** How long an agent gets to answer `session/cancel`. */
const CANCEL_GRACE_MS = 2000;

type Outcome = { stopReason: string } | { error: unknown } | { limit: ProcessEnd };
type Ending = Pick<TurnResult, 'ending' | 'summary'>;

export function runAcpTurn(turn: Turn, launch: AcpLaunch): Promise<TurnResult> {
  return withScratch('acp', async (scratch) => {
    const transcript = new Transcript(turn);
    const conversation = new Conversation(turn, launch, transcript);
    const { outcome, result } = await supervise(turn, launch, conversation, scratch);
    transcript.finish();
    turn.onEvent({ type: 'usage', usage: conversation.usage });
    turn.signal.throwIfAborted();
    if (result.end.reason === 'not-started') throw notInstalled(launch.argv[0], result.end.code);

    const hiddenError = 'stopReason' in outcome ? launch.hiddenError?.() : undefined;
    const { session } = conversation;
    // A session opens before the model has answered, and until then there is nothing to resume.
    const begun = transcript.usedTools ? session : undefined;
    // Redacted here, since shortening it for the summary could cut a secret in two.
    const { ending, summary } = hiddenError
      ? failure(turn.redactor.redact(hiddenError), begun)
      : endingOf(outcome, result, transcript, begun);
    if (!session || (ending === 'crashed' && !transcript.usedTools)) {
      const remedy = session
        ? 'Check that it is logged in, has quota and can reach its model.'
        : 'Check that "command" and "args" start it in ACP mode, and that it is logged in.';
      const cause = `The agent ${summary}${session ? '' : ' before it took the prompt'}.`;
      throw infrastructure(cause, `${remedy} Its output is in ${turn.log}.`, result.output);
    }
    const exitCode = ending === 'finished' ? 0 : exitCodeOf(result);
    return { ending, summary, exitCode, durationMs: result.durationMs, output: result.output, session };
  });
}

/** Runs the conversation until it ends or reaches a limit, then stops the agent. */
async function supervise(
  turn: Turn,
  launch: AcpLaunch,
  conversation: Conversation,
  scratch: string,
): Promise<{ outcome: Outcome; result: ProcessResult }> {
  turn.signal.throwIfAborted();
  const transport = openTransport(turn, launch, scratch, () => limits.resetIdle());
  const limits = watchLimits(launch, turn);
  const running = conversation.run(transport.stream).then(
    (stopReason) => ({ stopReason }),
    (error: unknown) => ({ error }),
  );
  const outcome = await Promise.race([running, limits.reached.then((limit) => ({ limit }))]);
  if ('limit' in outcome && (await conversation.cancel())) {
    await Promise.race([running, sleep(CANCEL_GRACE_MS, undefined, { ref: false })]);
  }
  return { outcome, result: await transport.close().finally(limits.release) };
}

function endingOf(outcome: Outcome, result: ProcessResult, transcript: Transcript, session?: AgentSession): Ending {
  if ('limit' in outcome) return { ending: 'stopped', summary: describeEnd({ ...result, end: outcome.limit }) };
  if ('error' in outcome) {
    const { error } = outcome;
    if (error instanceof Abort) throw error;
    if (error instanceof RequestError || error instanceof z.ZodError) return failure(error, session);
    return { ending: 'crashed', summary: describeEnd(result) };
  }
  const { stopReason } = outcome;
  // This is how pi-acp answers when its model refuses the key.
  if (transcript.isEmpty) {
    return { ending: 'crashed', summary: `ended its turn (${stopReason}) with no output and no tool call` };
  }
  if (stopReason === 'end_turn') return { ending: 'finished', summary: 'finished' };
  return { ending: stopReason.startsWith('max_') ? 'stopped' : 'crashed', summary: `ended its turn (${stopReason})` };
}

function failure(error: unknown, session?: AgentSession): Ending {
  const abort = providerAbort(error);
  if (abort instanceof ProviderBusy) abort.session = session;
  if (abort) throw abort;
  return { ending: 'crashed', summary: `failed (${describeError(error)})` };
}
