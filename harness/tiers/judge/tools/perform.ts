import { Abort } from '../../../system/abort.js';
import type { AssertionSession } from '../session/assertion-session.js';
import { ToolError } from '../steps/code.js';
import { whyStepFailed } from '../steps/failure.js';
import { replayCode, type Step } from '../steps/step.js';
import { textResult, type ToolResult } from './tool.js';

/** Runs an action or a move, and keeps it if that worked. */
export async function perform(session: AssertionSession, step: Step): Promise<ToolResult> {
  session.hasTried = session.hasActed = true;
  await session.untilDialog(orToolError(session.run(`await serverCaughtUp();\n${step.code}`)));
  session.steps.push(step);
  // It has run already. This waits for its effects, and pictures them.
  session.settling = session.run(replayCode({ ...step, code: '' }));
  await awaitEffects(session, [step]);
  return textResult('');
}

export async function awaitEffects(session: AssertionSession, steps: Step[]): Promise<void> {
  await session.untilDialog(session.settling);
  // Files go through browser_upload, and an open chooser would block every other tool.
  if (session.hasOpenFileChooser) await session.callBrowser('browser_file_upload', {});
  session.hasOpenFileChooser = false;
  if (!session.dialog) await session.untilDialog(session.logins.note(steps, session.page));
}

export function orToolError<Value>(work: Promise<Value>): Promise<Value> {
  return work.catch((error: unknown) => {
    throw error instanceof Abort ? error : new ToolError(whyStepFailed(error));
  });
}
