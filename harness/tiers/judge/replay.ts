import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { badSpec } from '../../spec/parse/problems.js';
import { recordingFile } from '../../spec/resources/recordings.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { getsWallet } from '../../spec/signer.js';
import { infrastructure } from '../../system/abort.js';
import { withScratch } from '../../system/scratch.js';
import { plain, slug } from '../../system/text.js';
import { walletFor } from '../chain/exposure.js';
import { findChromium } from '../routes/chromium.js';
import { runPlaywright, type PlaywrightTest } from '../routes/playwright-runner.js';
import type { Finding } from './hearing.js';
import type { ReplaySettings } from './replay-hooks.js';
import { windowOf } from './replay-window.js';
import type { Stage } from './stage.js';

const HOOKS = new URL('./replay-hooks.js', import.meta.url).href;

/** Runs recordings under Playwright's test runner, from the text that the run holds and not from what is now on disk. */
export function replay(
  stage: Stage,
  smoke: Smoke,
  recorded: { assertion: Assertion; text: string }[],
): Promise<Finding[]> {
  const { spec, env, redactor, signal, logs, tree, chain } = stage.context;
  const { origin, navigationTimeoutMs, resetCommand: reset } = stage;
  return withScratch('replay', async (scratch) => {
    mkdirSync(path.join(scratch, 'node_modules/@playwright'), { recursive: true });
    symlinkSync(
      path.dirname(createRequire(import.meta.url).resolve('@playwright/test/package.json')),
      path.join(scratch, 'node_modules/@playwright/test'),
    );
    const copies = recorded.map(({ assertion, text }, index) => {
      const file = path.join(scratch, `${String(index).padStart(4, '0')}.spec.mjs`);
      const hasWallet = getsWallet(spec, assertion);
      const settings: ReplaySettings = { origin, workspace: tree.folder, navigationTimeoutMs, reset, hasWallet };
      writeFileSync(
        file,
        `${text}\nimport { prepareReplay } from ${JSON.stringify(HOOKS)};\nprepareReplay(${JSON.stringify(settings)});\n`,
      );
      return { assertion, file };
    });

    // The runner's traces and logs hold the test's source, which the generator must not see. Only screenshots are kept.
    const quiet = { ...smoke, artifacts: { ...smoke.artifacts, traces: false } };
    const app = {
      smoke: quiet,
      url: origin,
      chromium: (await stage.context.warm.browser.get(env)).launch,
      wallet: chain && walletFor(chain, origin),
    };
    const files = copies.map(({ file }) => file);
    const { tests, errors } = await runPlaywright(
      spec,
      { env, redactor, signal },
      { app, logs: path.join(scratch, 'logs'), workspace: tree.folder, files },
    );

    const [error] = errors;
    const broken = error && copies.find(({ file }) => error.location?.file === file || error.message.includes(file));
    if (broken) {
      const message = `The recording cannot be run: ${plain(error.message).split('\n')[0]?.replace(`${broken.file}: `, '')}`;
      throw badSpec([
        {
          file: recordingFile(spec, broken.assertion),
          line: error.location?.line || 1,
          message,
          remedy: 'Mend it, or delete it to have it judged again.',
        },
      ]);
    }
    if (error && tests.length > 0)
      throw infrastructure('Playwright failed while replaying.', 'Its output should say why.', plain(error.message));
    if (tests.some(({ status }) => status === 'unexpected')) await findChromium(env);
    return copies.map(({ assertion, file }) =>
      findingOf(
        assertion,
        tests.filter((test) => test.file === file),
        path.join(logs, 'replay'),
      ),
    );
  });
}

function findingOf({ id }: Assertion, tests: PlaywrightTest[], folder: string): Finding {
  const results = tests.flatMap((test) => test.results);
  const passed =
    tests.length > 0 &&
    tests.every(({ status, expectedStatus }) => status === 'expected' && expectedStatus === 'passed');
  // What follows an error's own text is the recording's source.
  const errors = results
    .flatMap((result) => result.errors)
    .map(({ message }) => plain(message).split(/\n+(?:>? +\d+ \|| +at |Call log:)/)[0]);
  const taken = results.flatMap((result) => result.attachments).find(({ name }) => name === 'screenshot')?.path;
  const screenshot = taken && path.join(folder, `${slug(id)}.png`);
  if (taken && screenshot) cpSync(taken, screenshot);
  return {
    id,
    by: 'replay',
    passed,
    basis: 'verified',
    evidence: passed ? '' : errors.join('\n') || 'The recording ran no test.',
    verifications: [],
    screenshot,
    ...windowOf(results),
  };
}
