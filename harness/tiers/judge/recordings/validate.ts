import { mergeStates } from '../../../browser/session.js';
import type { Assertion } from '../../../spec/schemas/contract.js';
import { Abort, messageOf } from '../../../system/abort.js';
import { serve } from '../../../system/serve.js';
import { clip } from '../../../system/text.js';
import { walletFor } from '../../provisions.js';
import { newUniqueValue, type AppUnderTest } from '../app-under-test.js';
import { AppValues } from '../steps/app-values.js';
import { whyStepFailed } from '../steps/failure.js';
import { onlyLooks, replayCode, STEP_TIMEOUT_MS, stepRunner, type Step, type StepRunner } from '../steps/step.js';
import type { StepSupport } from '../steps/support.js';
import { Writes } from './writes.js';

const MAX_REASON_BYTES = 1200;
/** Nothing arrives late on a blank page. */
const BLANK_TIMEOUT_MS = 250;
/** A verification that says this has read the page, and did not merely run out of time on a busy machine. */
const HAS_READ_PAGE = /Received|element\(s\) not found/;

/** Why a pass is not recorded. With `cannotFail`, its verifications show nothing, so it is no pass either. */
export interface Flaw {
  reason: string;
  /** What the judge can do about it. */
  cannotFail?: string;
}

const PASSES_ON_BLANK_PAGE: Flaw = {
  reason: 'it also passes on a blank page',
  cannotFail: 'Also verify something that only this app shows or answers.',
};
const PASSES_WITHOUT_ACTIONS: Flaw = {
  reason: 'it also passes with its actions left out',
  cannotFail:
    'Verify what the actions change, with the unique value or the state before them. If the claim is that they change nothing, also verify that they happened: by the message that the app shows, or with verify_event.',
};
const PASSES_WITHOUT_WRITES: Flaw = {
  reason: 'it also passes when what it writes never reaches the server',
  cannotFail:
    'Reload, and verify what the server has kept. Only if the claim is not that something is stored, verify the request with verify_event instead.',
};

const KEEP_THE_VALUE =
  'It would pass with a value that names nothing. Read the value with keep_value, and use it as {{name}}.';

/** Replays a pass as it is, which must work, and then in ways that must make it fail. */
export async function validateRecording(
  steps: Step[],
  app: AppUnderTest,
  assertion: Assertion,
): Promise<Flaw | undefined> {
  const checks = steps.filter(({ kind }) => kind !== 'action' && kind !== 'reading');
  const onBlank = passesOnBlankPage(checks, app).then((passes) => (passes ? PASSES_ON_BLANK_PAGE : undefined));
  // A replay that signs is worth saving.
  if (app.context.wallet) return (await onBlank) ?? flawOnApp(steps, app, assertion);
  return (await Promise.all([onBlank, flawOnApp(steps, app, assertion)])).find(Boolean);
}

async function flawOnApp(steps: Step[], app: AppUnderTest, assertion: Assertion): Promise<Flaw | undefined> {
  const { tree } = app.context;
  const writes = new Writes(app.supportSource.errorRules.ownPorts!);
  const errorIn = async (
    some: Step[],
    run: RunStep,
    prepare?: (support: StepSupport) => void,
  ): Promise<string | undefined> => {
    const support = await app.freshVisit(assertion);
    prepare?.(support);
    writes.isActing = false;
    return firstError(some, support, app, { appDir: tree.folder }, (step, runner) => {
      // An action's write may come late, during a verification. A move that follows may be another login.
      writes.isActing = step.kind === 'action' || (step.kind !== 'move' && writes.isActing);
      return run(step, runner);
    });
  };
  let stale: string | undefined;
  const watchedError = (): Promise<string | undefined> => {
    let given: AppValues;
    const run: RunStep = async (step, runner) => {
      if (steps.some(({ copied }) => copied?.length)) stale ??= await staleLiteralOf(step, given, runner);
      return runStep(step, runner);
    };
    return errorIn(steps, run, (support) => {
      given = new AppValues(support);
      writes.watch(support);
    });
  };
  const replayError = (await watchedError()) ?? (await watchedError());
  const staleReason =
    stale && `it holds "${stale}", which came from the app, and which the app no longer gives on a replay`;
  if (staleReason && replayError === undefined) return { reason: staleReason, cannotFail: KEEP_THE_VALUE };
  const passive = steps.filter(({ kind }) => kind !== 'action');
  const hasActions = passive.length < steps.length;
  if (hasActions && (await errorIn(passive, runToFail)) === undefined) return PASSES_WITHOUT_ACTIONS;
  if (replayError !== undefined) {
    const mayNeedReset =
      !app.resetCommand && !onlyLooks(steps) ? '; if the data of an earlier try is the cause, it needs "reset"' : '';
    return { reason: staleReason || `it failed on a replay, ${replayError}${mayNeedReset}` };
  }
  // What a wallet signs is held to the ledger, which is the stronger proof.
  if (writes.count === 0 || walletFor(app.context, assertion)) return undefined;
  const error = await errorIn(steps, runToFail, (support) => writes.drop(support));
  return error === undefined ? PASSES_WITHOUT_WRITES : undefined;
}

type RunStep = (step: Step, runner: StepRunner) => Promise<unknown>;

const runStep: RunStep = (step, runner) => runner.run(replayCode(step));

/** A literal that the judge copied from the app, and that the app has not given by the same step of this replay. */
async function staleLiteralOf(
  { copied = [] }: Step,
  given: AppValues,
  runner: StepRunner,
): Promise<string | undefined> {
  const missing = async (): Promise<string | undefined> => {
    await given.read(runner);
    return copied.find((literal) => !given.has(literal));
  };
  // The judge was slower than this replay, and may have seen what is still to come.
  return (await missing()) && runner.run(`await settled(${STEP_TIMEOUT_MS});`).then(missing);
}

/** A step that is meant to fail need not wait out its time limit on a page that nothing could change. */
const runToFail: RunStep = async (step, runner) => {
  const { target, readsPage } = step;
  const isMissing = async (): Promise<boolean> => (await runner.run(`return ${target}.count();`)) === 0;
  const isStill = (): Promise<unknown> => runner.run(`return isStill(${STEP_TIMEOUT_MS});`);
  if (target && (await isMissing()) && (await isStill()) && (await isMissing())) throw new Error('It has no element.');
  if (!readsPage || !(await isStill())) return runStep(step, runner);
  return runner.run(replayCode(step), BLANK_TIMEOUT_MS).catch(async (error: unknown) => {
    if (HAS_READ_PAGE.test(messageOf(error)) && (await isStill())) throw error;
    return runStep(step, runner);
  });
};

async function passesOnBlankPage(steps: Step[], app: AppUnderTest): Promise<boolean> {
  const server = await serve((_, response) => response.setHeader('content-type', 'text/html').end('<!doctype html>'));
  try {
    const support = await app.visit({
      origin: server.url,
      actionTimeoutMs: BLANK_TIMEOUT_MS,
      session: () => Promise.resolve({ storageState: mergeStates(), headers: {} }),
      giveBack: () => Promise.resolve(),
      mail: () => Promise.resolve([]),
    });
    // A link that is not there to follow must not stand in for a verification that fails.
    const lenient = steps.map((step) =>
      step.kind === 'move' ? { ...step, code: `try {\n${step.code}\n} catch {}` } : step,
    );
    return (
      (await firstError(lenient, support, app, { appDir: '/dev/null', timeoutMs: BLANK_TIMEOUT_MS }, runStep)) ===
      undefined
    );
  } finally {
    server.close();
  }
}

async function firstError(
  steps: Step[],
  support: StepSupport,
  app: AppUnderTest,
  { appDir, timeoutMs }: { appDir: string; timeoutMs?: number },
  run: RunStep,
): Promise<string | undefined> {
  try {
    const runner = await stepRunner(support.first, newUniqueValue(), appDir, timeoutMs);
    for (const step of steps) await run(step, runner);
    return undefined;
  } catch (error) {
    if (error instanceof Abort) throw error;
    const reason = clip(app.context.redactor.redact(whyStepFailed(error)).replace(/\s+/g, ' '), MAX_REASON_BYTES);
    return `when it ${support.steps.all.at(-1)?.text ?? 'began'} (${reason})`;
  } finally {
    await app.closeVisit(support);
  }
}
