import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Assertion } from '../../../spec/schemas/contract.js';
import { getsWallet } from '../../../spec/signer.js';
import { Abort, messageOf } from '../../../system/abort.js';
import { oneLine } from '../../../system/text.js';
import { mergeStates } from '../../users/session.js';
import { newUniqueValue, type AppUnderTest } from '../app-under-test.js';
import { replayCode, stepRunner, type Step } from '../steps/step.js';
import type { StepSupport } from '../steps/support.js';
import { Writes } from './writes.js';

/** Nothing arrives late on a blank page. */
const BLANK_TIMEOUT_MS = 250;

/** Why these steps should not be replayed in place of the judge, if there is a reason. */
export async function validateRecording(
  steps: Step[],
  app: AppUnderTest,
  assertion: Assertion,
): Promise<string | undefined> {
  const { spec, services, tree } = app.context;
  const checks = steps.filter(({ kind }) => kind !== 'action' && kind !== 'reading');
  if (await passesOnBlankPage(checks, app)) return 'it also passes on a blank page';

  const writes = new Writes([app.server.port, ...(services?.ports ?? [])].map(String));
  const errorIn = async (some: Step[], prepare?: (support: StepSupport) => void): Promise<string | undefined> => {
    const support = await app.freshVisit(assertion);
    prepare?.(support);
    // An action's write may come late, during a verification. A move that follows may be another login.
    const onStep = ({ kind }: Step): void =>
      void (writes.isActing = kind === 'action' || (kind !== 'move' && writes.isActing));
    return firstError(some, support, app, { appDir: tree.folder, onStep });
  };
  for (const time of ['first', 'second']) {
    const error = await errorIn(steps, (support) => writes.watch(support));
    if (error !== undefined) return `it failed on its ${time} replay (${error}); it may need "reset"`;
  }
  const passive = steps.filter(({ kind }) => kind !== 'action');
  if (passive.length === steps.length) return undefined;
  if ((await errorIn(passive)) === undefined) return 'it also passes with its actions left out';
  // What a wallet signs is held to the ledger, which is the stronger proof.
  if (writes.count === 0 || getsWallet(spec, assertion)) return undefined;
  const error = await errorIn(steps, (support) => writes.drop(support));
  return error === undefined ? 'it also passes when what it writes never reaches the server' : undefined;
}

async function passesOnBlankPage(steps: Step[], app: AppUnderTest): Promise<boolean> {
  const server = http.createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end('<!doctype html>'),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const support = await app.visit({
      origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      actionTimeoutMs: BLANK_TIMEOUT_MS,
      session: () => Promise.resolve({ storageState: mergeStates(), headers: {} }),
      mail: () => Promise.resolve([]),
    });
    // A link that is not there to follow must not stand in for a verification that fails.
    const lenient = steps.map((step) =>
      step.kind === 'move' ? { ...step, code: `try {\n${step.code}\n} catch {}` } : step,
    );
    return (
      (await firstError(lenient, support, app, { appDir: '/dev/null', timeoutMs: BLANK_TIMEOUT_MS })) === undefined
    );
  } finally {
    server.close().closeAllConnections();
  }
}

async function firstError(
  steps: Step[],
  support: StepSupport,
  app: AppUnderTest,
  { appDir, timeoutMs, onStep }: { appDir: string; timeoutMs?: number; onStep?: (step: Step) => void },
): Promise<string | undefined> {
  try {
    const { run } = await stepRunner(support.first, newUniqueValue(), appDir, timeoutMs);
    for (const step of steps) {
      onStep?.(step);
      await run(replayCode(step));
    }
    return undefined;
  } catch (error) {
    if (error instanceof Abort) throw error;
    return oneLine(messageOf(error), 300);
  } finally {
    await app.closeVisit(support);
  }
}
