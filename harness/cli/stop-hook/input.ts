import { z } from 'zod';
import { bestEffort } from '../../system/errors.js';

/** A field of an unexpected shape must not cost the others. */
const field = <Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> => schema.optional().catch(undefined);

const inputSchema = z
  .object({
    session_id: field(z.string()),
    cwd: field(z.string()),
    permission_mode: field(z.string()),
    /** Whether a hook has blocked since the user's last prompt. */
    stop_hook_active: field(z.boolean()),
    background_tasks: field(z.array(z.object({ type: field(z.string()), status: field(z.string()) }))),
    // The rest are Cursor's.
    cursor_version: field(z.string()),
    conversation_id: field(z.string()),
    status: field(z.string()),
    loop_count: field(z.number()),
  })
  .partial();

/** What an agent tells the hook when it is about to stop. */
export type StopInput = z.output<typeof inputSchema>;

export function parseInput(text: string): StopInput {
  return bestEffort(() => inputSchema.parse(JSON.parse(text))) ?? {};
}

/** Not so an agent that may only plan, that its user interrupted, or that waits for other agents to wake it. */
export function claimsToBeDone({ permission_mode, status = 'completed', background_tasks = [] }: StopInput): boolean {
  // A shell in the background may be a dev server, which never ends.
  const waits = background_tasks.some((task) => task.type === 'subagent' && task.status === 'running');
  return permission_mode !== 'plan' && status === 'completed' && !waits;
}

export function followsNewPrompt({ stop_hook_active, loop_count }: StopInput): boolean {
  return stop_hook_active === false || loop_count === 0;
}
