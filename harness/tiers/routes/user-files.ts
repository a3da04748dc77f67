import path from 'node:path';
import type { Defect, Outcome } from '../../model/check.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { hasHiddenVisits, testFiles, type ListedSpec } from '../../spec/spec.js';
import { infrastructure } from '../../system/abort.js';
import { allowedArtifacts } from '../chain/exposure.js';
import { importsApp } from '../user-tests/imports/redirect.js';
import type { Host, TierContext } from '../tier.js';
import { listingOf, UserTests, type Listing, type ScannedSpec, type UserTestResult } from '../user-tests/index.js';
import { findChromium } from './chromium.js';
import type { App, PlaywrightJob } from './playwright/job.js';
import { describeErrors, type PlaywrightTest } from './playwright/report.js';
import { runTestFiles } from './playwright/run.js';

export function playwrightFiles(spec: ListedSpec): UserTests {
  return new UserTests('playwright:test', spec, spec.userTests.playwright);
}

export async function listPlaywrightFiles(spec: ScannedSpec, host: Host): Promise<Listing> {
  const files = testFiles(spec, 'playwright');
  if (files.length === 0) return { tests: [], problems: [] };
  const { tests, errors } = await runTestFiles({ project: 'tests', files }, { ...host, spec }, (report) => report);
  return listingOf(
    files,
    tests.map((test) => ({ ...test, isSkipped: test.expectedStatus === 'skipped' })),
    errors.map(({ message, location }) => ({
      file: location?.file ?? files[0] ?? spec.file,
      line: location?.line || 1,
      message: `The tests cannot be listed: ${message.split('\n')[0]}`,
      remedy: 'The file must load under `playwright test --list`, before the app exists, with no `.only`.',
    })),
  );
}

/** These run apart from the routes: they may import the app's code, and an error in that ends a whole run. */
export async function runPlaywrightFiles(smoke: Smoke, app: App, context: TierContext): Promise<Outcome[]> {
  const { spec, env, logs, tree, warm, chain } = context;
  const job: PlaywrightJob = {
    project: 'tests',
    files: testFiles(spec, 'playwright'),
    launch: (await warm.browser.get(env)).launch,
    artifacts: allowedArtifacts(chain, smoke),
    outputDir: path.join(logs, 'playwright'),
    app,
  };
  const options = { ...context, workspace: tree.folder, log: path.join(logs, 'playwright.log') };
  const { tests, errors } = await runTestFiles(job, options, (report) => report);
  // A test that failed may have had no browser; this throws if so.
  if (tests.some((test) => test.status === 'unexpected')) await findChromium(env);
  // Files that were listed fail to load only through the app's code, which is the agent's to fix.
  if (tests.length === 0 && !importsApp(spec.imports))
    throw infrastructure('Playwright ran no test.', 'Its output should say why.', describeErrors(errors));

  // An error outside any test may be a hidden one's.
  const stray = { details: describeErrors(errors), detailsForAgent: hasHiddenVisits(spec) ? '' : undefined };
  return playwrightFiles(spec).outcomes(
    tests.map((test) => resultOf(test, errors.length > 0 ? stray : undefined)),
    () => ({ message: 'The test did not run.', ...stray }),
  );
}

function resultOf(test: PlaywrightTest, stray: Omit<Defect, 'message'> | undefined): UserTestResult {
  if (test.status === 'skipped') return { ...test, state: 'skipped' };
  if (test.status === 'expected' && !stray) return { ...test, state: 'passed' };
  if (test.status === 'expected')
    return { ...test, state: 'failed', defect: { message: 'Playwright met an error outside the test.', ...stray } };
  const [message, ...details] = describeErrors(test.errors).split('\n');
  const defect = {
    message: message || 'The test was expected to fail, and passed.',
    details: details.join('\n').trim(),
    attachments: test.attachments.flatMap(({ name, path }) =>
      path && ['screenshot', 'trace'].includes(name) ? [{ name, path }] : [],
    ),
  };
  return { ...test, state: 'failed', defect };
}
