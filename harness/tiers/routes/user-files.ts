import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { findChromium } from '../../browser/chromium.js';
import { secondPlaywright } from '../../browser/runner/copies.js';
import type { App, PlaywrightJob } from '../../browser/runner/job.js';
import { describeErrors, diagnosticsOf, type PlaywrightTest } from '../../browser/runner/report.js';
import { notRun, type Defect, type Outcome } from '../../model/check.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import type { TestFile } from '../../spec/schemas/spec.js';
import { hasHiddenVisits, testFiles, type ListedSpec } from '../../spec/spec.js';
import { storageStateVariable, usersWithLogin } from '../../spec/users.js';
import { infrastructure } from '../../system/abort.js';
import { widened, type CodeSandbox } from '../../system/sandbox.js';
import { withScratch } from '../../system/scratch.js';
import { allowedArtifacts } from '../provisions.js';
import { importsApp } from '../user-tests/imports/redirect.js';
import type { Host, TierContext } from '../tier.js';
import {
  filesOfChecks,
  listingOf,
  UserTests,
  type Listing,
  type ScannedSpec,
  type UserTestResult,
} from '../user-tests/index.js';
import { importsOf, sandboxForTests } from '../user-tests/sandbox.js';
import { loginId } from '../users/sessions.js';
import { runTestFiles } from '../user-tests/playwright-files.js';

export function playwrightFiles(spec: ListedSpec): UserTests {
  return new UserTests('playwright:test', spec, spec.userTests.playwright);
}

export async function listPlaywrightFiles(spec: ScannedSpec, host: Host): Promise<Listing> {
  const files = testFiles(spec, 'playwright');
  if (files.length === 0) return { tests: [], problems: [] };
  const options = { ...host, spec, confinedTo: sandboxOfRunner(spec, host) };
  const { tests, errors } = await runTestFiles({ project: 'tests', files }, options, (report) => report);
  const copies = errors.length > 0 ? secondPlaywright(Object.keys(importsOf(spec.imports, files).files)) : [];
  if (copies.length > 0) return { tests: [], problems: copies };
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

/** A file that needs a user who could not log in is held back. The others run. */
export async function runPlaywrightFiles(smoke: Smoke, app: App, context: TierContext): Promise<Outcome[]> {
  const { spec } = context;
  const missing = usersWithLogin(spec).filter((user) => !app.users?.includes(user));
  const lackedBy = ({ file, as }: TestFile): string | undefined =>
    missing.find((user) => user === as || readFileSync(file, 'utf8').includes(storageStateVariable(user)));
  const lacked = new Map(spec.tests.playwright.map((entry) => [entry.file, lackedBy(entry)]));
  const all = playwrightFiles(spec).plan('routes');
  const heldBack = all.flatMap(({ id, source }) => {
    const user = lacked.get(source!.file);
    return user ? [notRun(id, `${loginId(user)} failed`)] : [];
  });
  const runnable = all.filter(({ source }) => !lacked.get(source!.file));
  if (runnable.length === 0) return heldBack;
  return withScratch('sessions', async (folder) => {
    const env = { ...context.env };
    for (const user of app.users ?? []) env[storageStateVariable(user)] = path.join(folder, `${user}.json`);
    const part = { ...spec, ...filesOfChecks(spec, 'playwright', runnable) };
    const sandbox = widened(context.sandbox, { writable: [folder] });
    return [...heldBack, ...(await runFiles(smoke, app, { ...context, spec: part, env, sandbox }))];
  });
}

/** These run apart from the routes: they may import the app's code, and an error in that ends a whole run. */
async function runFiles(smoke: Smoke, app: App, context: TierContext): Promise<Outcome[]> {
  const { spec, env, logs, tree, warm, wallet } = context;
  const job: PlaywrightJob = {
    project: 'tests',
    files: testFiles(spec, 'playwright'),
    usersOfFiles: Object.fromEntries(spec.tests.playwright.map(({ file, as }) => [file, as])),
    launch: await warm.browser.launchOptions(env),
    artifacts: allowedArtifacts(wallet, smoke),
    outputDir: path.join(logs, 'playwright'),
    app,
  };
  const confinedTo = widened(sandboxOfRunner(spec, context), { writable: [job.outputDir!] });
  if (confinedTo) mkdirSync(job.outputDir!, { recursive: true });
  const options = { ...context, confinedTo, workspace: tree.folder, log: path.join(logs, 'playwright.log') };
  const { tests, errors } = await runTestFiles(job, options, (report) => report);
  // A test that failed may have had no browser; this throws if so.
  if (tests.some((test) => test.status === 'unexpected')) await findChromium(env);
  // Files that were listed fail to load only through the app's code, which is the agent's to fix.
  if (tests.length === 0 && !importsApp(spec.imports))
    throw infrastructure('Playwright ran no test.', 'Its output should say why.', describeErrors(errors));

  // An error outside any test may be a hidden one's.
  const stray = { details: describeErrors(errors), detailsForAgent: hasHiddenVisits(spec) ? '' : undefined };
  return playwrightFiles(spec).outcomes(
    tests.map((test) => ({
      ...resultOf(test, errors.length > 0 ? stray : undefined),
      period: { from: test.startedAt, to: test.startedAt + test.durationMs },
    })),
    () => ({ message: 'The test did not run.', ...stray }),
  );
}

/** Only files that import the app run its code outside the browser, and not every Chromium starts in a sandbox. */
function sandboxOfRunner(spec: ScannedSpec, { sandbox }: Host): CodeSandbox | undefined {
  const files = testFiles(spec, 'playwright');
  if (!sandbox || !importsApp(importsOf(spec.imports, files))) return undefined;
  return sandboxForTests(sandbox, spec.imports, files);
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
    diagnostics: diagnosticsOf(test),
    attachments: test.attachments.flatMap(({ name, path }) =>
      path && ['screenshot', 'trace'].includes(name) ? [{ name, path }] : [],
    ),
  };
  return { ...test, state: 'failed', defect };
}
