// Pi loads a copy of this file from its agent folder, so it imports nothing but Node.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

export const HOOK_EVENTS = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop'] as const;
export const HOOKS_FILE = 'hooks.json';
/** Holds the error of the model's latest answer, which pi-acp does not pass on. */
export const MODEL_ERROR_FILE = 'model-error.txt';
export const HOOK_FAILURES_FILE = 'hook-failures.txt';

export interface Hook {
  event: (typeof HOOK_EVENTS)[number];
  name: string;
  matcher: string;
  command: string;
  timeoutMs: number;
  async: boolean;
}

interface PiEvent {
  toolName?: string;
  input?: unknown;
  prompt?: string;
  message?: { role: string; stopReason?: string; errorMessage?: string };
}

interface Pi {
  on(event: string, handler: (event: PiEvent) => unknown): void;
}

export default function extend(pi: Pi): void {
  const inAgentFolder = (file: string): string => path.join(process.env.PI_CODING_AGENT_DIR ?? '', file);
  const hooks = JSON.parse(readFileSync(inAgentFolder(HOOKS_FILE), 'utf8')) as Hook[];
  const running: Promise<unknown>[] = [];

  /** Resolves to the failure of the first hook that was waited for and failed. */
  async function fire(name: Hook['event'], { toolName, input, prompt }: PiEvent): Promise<string | undefined> {
    const payload = { hook_event_name: name, cwd: process.cwd(), tool_name: toolName, tool_input: input, prompt };
    let first: string | undefined;
    for (const hook of hooks) {
      if (hook.event !== name || !new RegExp(hook.matcher, 'i').test(toolName ?? '')) continue;
      const done = runHook(hook, payload).then((failure) => {
        if (failure) appendFileSync(inAgentFolder(HOOK_FAILURES_FILE), `${failure.replace(/\s+/g, ' ')}\n`);
        return failure;
      });
      running.push(done);
      const failure = hook.async ? undefined : await done;
      first ??= failure;
    }
    return first;
  }

  pi.on('session_start', async (event) => void (await fire('SessionStart', event)));
  pi.on('before_agent_start', async (event) => void (await fire('UserPromptSubmit', event)));
  pi.on('tool_call', async (event) => {
    const reason = await fire('PreToolUse', event);
    return reason ? { block: true, reason } : undefined;
  });
  pi.on('tool_result', async (event) => void (await fire('PostToolUse', event)));
  pi.on('agent_before_settle', async () => {
    await fire('Stop', {});
    // The end of the turn ends every process.
    await Promise.all(running);
  });
  pi.on('message_end', ({ message }) => {
    if (message?.role !== 'assistant') return;
    const error = message.stopReason === 'error' ? message.errorMessage || 'an unknown error' : '';
    writeFileSync(inAgentFolder(MODEL_ERROR_FILE), error);
  });
}

async function runHook({ event, name, command, timeoutMs }: Hook, payload: object): Promise<string | undefined> {
  const child = spawn(command, {
    shell: true,
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
    stdio: ['pipe', 'ignore', 'pipe'],
  });
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += String(chunk)));
  // A hook need not read its input.
  child.stdin.on('error', () => undefined).end(JSON.stringify(payload));
  // What the hook left running may hold stderr open.
  child.once('exit', () => setTimeout(() => child.stderr.destroy(), 100));
  await once(child, 'close').catch((error: unknown) => (stderr += String(error)));
  if (child.exitCode === 0) return undefined;
  return `The hook ${event}.${name} ${child.killed ? 'timed out' : 'failed'}. ${stderr}`.trim();
}
