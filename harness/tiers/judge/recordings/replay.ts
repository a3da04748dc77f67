import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';
import { findChromium } from '../../../browser/chromium.js';
import { PAGE_SNAPSHOT } from '../../../browser/diagnostics.js';
import type { PlaywrightJob } from '../../../browser/runner/job.js';
import {
  attachedJson,
  describeErrors,
  diagnosticsOf,
  pictureSchema,
  type PlaywrightTest,
} from '../../../browser/runner/report.js';
import { badSpec } from '../../../spec/parse/problems.js';
import { recordingFile } from '../../../spec/resources/recordings.js';
import { shownStepSchema, type AssertionResult } from '../../../model/results.js';
import type { Assertion } from '../../../spec/schemas/contract.js';
import { Abort, infrastructure } from '../../../system/abort.js';
import { bestEffort } from '../../../system/errors.js';
import { serveJson } from '../../../system/serve.js';
import { withScratch } from '../../../system/scratch.js';
import { slug } from '../../../system/text.js';
import { keepScreenshot, wantsPictures } from '../../evidence/picture.js';
import { walletFor } from '../../provisions.js';
import { runTestFiles } from '../../user-tests/playwright-files.js';
import type { TierContext } from '../../tier.js';
import type { AppUnderTest } from '../app-under-test.js';
import { shownSteps } from '../steps/step-log.js';
import { ONLY_LOOKS } from '../steps/step.js';
import { HELPERS_FILE, helpersText } from './helpers-file.js';

const HOOKS = `import { prepareReplay } from ${JSON.stringify(new URL('./replay-hooks.js', import.meta.url))};\nprepareReplay();`;

const stepsSchema = shownStepSchema.extend({ picture: pictureSchema.optional() }).array();

export interface Recorded {
  assertion: Assertion;
  text: string;
}

/** Runs recordings from the text that the run holds, and not from what is now on disk. All of them sign, or none. */
export async function replay(app: AppUnderTest, recorded: Recorded[], workers = 1): Promise<AssertionResult[]> {
  let abort: Abort | undefined;
  const support = await serveJson((query, body) =>
    answerRunner(app, query, body).catch((error: unknown) => {
      if (error instanceof Abort) abort ??= error;
      throw error;
    }),
  );
  const results = await runRecordings(app, recorded, support.url, workers).finally(() => support.close());
  if (abort) throw abort;
  return results;
}

async function answerRunner(app: AppUnderTest, query: URLSearchParams, body: string): Promise<unknown> {
  if (query.get('want') === 'mail') return app.supportSource.mail();
  if (query.get('want') === 'session') return app.supportSource.session(query.get('user') ?? '');
  if (query.get('want') === 'give-back') return app.supportSource.giveBack(query.get('user') ?? '', JSON.parse(body));
  const defect = await app.reset();
  if (defect) throw new Error(defect.message);
  return undefined;
}

function runRecordings(
  app: AppUnderTest,
  recorded: Recorded[],
  supportUrl: string,
  workers: number,
): Promise<AssertionResult[]> {
  const { context, origin, navigationTimeoutMs, resetCommand } = app;
  const { spec, env, tree, wallet, warm } = context;
  return withScratch('replay', async (scratch) => {
    mkdirSync(path.join(scratch, 'node_modules/@playwright'), { recursive: true });
    symlinkSync(
      path.dirname(createRequire(import.meta.url).resolve('@playwright/test/package.json')),
      path.join(scratch, 'node_modules/@playwright/test'),
    );
    writeFileSync(path.join(scratch, HELPERS_FILE), helpersText());
    const copies = recorded.map(({ assertion, text }, index) => {
      const file = path.join(scratch, `${String(index).padStart(4, '0')}.spec.mjs`);
      writeFileSync(file, `${text}\n${HOOKS}\n`);
      return { assertion, file, text };
    });
    const job: PlaywrightJob = {
      project: 'replays',
      workers,
      files: copies.map(({ file }) => file),
      launch: await warm.browser.launchOptions(env),
      artifacts: spec.smoke?.artifacts,
      app: {
        url: origin,
        coverage: context.coverage,
        errorRules: app.supportSource.errorRules,
        wallet: await walletFor(context, recorded[0]!.assertion)?.handTo(origin),
      },
      replay: {
        navigationTimeoutMs,
        resetTimeoutMs: resetCommand?.timeoutMs ?? 0,
        supportUrl,
        // Nothing shows that such a page lacks the signer's key.
        picturesUsers: !wallet && Boolean(spec.smoke?.artifacts.screenshots),
        takesPictures: wantsPictures(context),
      },
    };
    return runTestFiles(
      job,
      { ...context, workspace: tree.folder, isPlain: copies.every(({ text }) => isPlain(text)) },
      async ({ tests, errors }) => {
        const [error] = errors;
        const broken =
          error && copies.find(({ file }) => error.location?.file === file || error.message.includes(file));
        if (broken) {
          const message = `The recording cannot be run: ${error.message.split('\n')[0]?.replace(`${broken.file}: `, '')}`;
          const remedy = 'Fix it, or delete it to have it judged again.';
          throw badSpec([
            { file: recordingFile(spec, broken.assertion), line: error.location?.line || 1, message, remedy },
          ]);
        }
        if (error && tests.length > 0)
          throw infrastructure(
            'Playwright failed while replaying.',
            'Its output should say why.',
            describeErrors(errors),
          );
        if (tests.some(({ status }) => status === 'unexpected')) await findChromium(env);
        return copies.map(({ assertion, file, text }) => {
          const result = resultOf(
            assertion,
            tests.filter((test) => test.file === file),
            context,
          );
          return { ...result, onlyLooked: (result.passed && text.includes(ONLY_LOOKS)) || undefined };
        });
      },
    );
  });
}

/** Whether it is JavaScript that imports only what a new recording does. An edited one may need the compiler. */
function isPlain(text: string): boolean {
  const body = text.replace(/^import \{[\w, ]*\} from "(@playwright\/test|\.\/helpers\.mjs)";$/gm, '');
  return !/\b(import|require)\s*\(/.test(body) && bestEffort(() => new Script(`'use strict';${body}`)) !== undefined;
}

function resultOf({ id }: Assertion, tests: PlaywrightTest[], context: TierContext): AssertionResult {
  const { logs, wallet, redactor } = context;
  const passed =
    tests.length > 0 &&
    tests.every(({ status, expectedStatus }) => status === 'expected' && expectedStatus === 'passed');
  // The call log quotes the recording's steps, which the generator must not see.
  const errors = tests.flatMap((test) => test.errors).map(({ message }) => message.split(/\n+Call log:/)[0]);
  const times = tests.flatMap((test) => test.attachments).filter(({ name }) => name === 'harness-time');
  const screenshot = path.join(logs, 'replay', `${slug(id)}.png`);
  const diagnostics = passed ? undefined : tests.filter((test) => test.errors.length > 0).map(diagnosticsOf)[0];
  const page = diagnostics?.[PAGE_SNAPSHOT] ?? '';
  const isPictured = redactor.redact(page) === page && tests.some((test) => keepScreenshot(test, screenshot, wallet));
  const now = new Date().toISOString();
  return {
    id,
    by: 'replay',
    passed,
    basis: 'verified',
    evidence: passed ? '' : errors.join('\n') || 'The recording ran no test.',
    verifications: [],
    steps: shownSteps(
      tests.flatMap((test) => attachedJson(test, 'steps', stepsSchema) ?? []),
      context,
    ),
    diagnostics,
    screenshot: isPictured ? screenshot : undefined,
    startedAt: times[0]?.text ?? now,
    endedAt: times.at(-1)?.text ?? now,
  };
}
