import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { testFiles } from '../../spec/spec.js';
import { without } from '../../system/environment.js';
import { describeEnd, runProcess } from '../../system/process.js';
import { withScratch } from '../../system/scratch.js';
import { workspaceVariables } from '../user-tests/imports/environment.js';
import type { Host } from '../tier.js';
import { listingOf, type Listing, type ScannedSpec } from '../user-tests/index.js';
import { JOB_VARIABLE, type PlaywrightJob } from './playwright-job.js';

const CONFIG = fileURLToPath(new URL('../../../playwright.config.js', import.meta.url));

const errorSchema = z.object({
  message: z.string().default(''),
  location: z.object({ file: z.string(), line: z.number() }).optional(),
});

const testSchema = z.object({
  expectedStatus: z.string(),
  status: z.enum(['expected', 'unexpected', 'flaky', 'skipped']),
  results: z.array(
    z.object({
      duration: z.number(),
      errors: z.array(errorSchema),
      attachments: z.array(z.object({ name: z.string(), path: z.string().optional(), body: z.string().optional() })),
    }),
  ),
});

const suiteSchema = z.object({
  title: z.string(),
  file: z.string(),
  specs: z.array(z.object({ title: z.string(), line: z.number(), tests: z.array(testSchema) })),
  get suites(): z.ZodOptional<z.ZodArray<typeof suiteSchema>> {
    return z.array(suiteSchema).optional();
  },
});

const reportSchema = z.object({
  config: z.object({ rootDir: z.string() }),
  suites: z.array(suiteSchema),
  errors: z.array(errorSchema),
});

export type PlaywrightTest = z.output<typeof testSchema> & { file: string; line: number; title: string };

export interface PlaywrightReport {
  tests: PlaywrightTest[];
  errors: z.output<typeof errorSchema>[];
}

/** Runs Playwright's test runner on the user's files or on recordings, or, with no app, lists the user's tests. */
export function runPlaywright(
  spec: ScannedSpec,
  host: Host,
  run?: { app: NonNullable<PlaywrightJob['app']>; logs: string; workspace: string; files?: string[] },
): Promise<PlaywrightReport> {
  return withScratch('playwright', async (scratch) => {
    const logs = run?.logs ?? scratch;
    const job: PlaywrightJob = {
      root: spec.root,
      userFiles: run?.files ?? testFiles(spec, 'playwright'),
      outputDir: path.join(logs, 'playwright'),
      report: path.join(scratch, 'report.json'),
      app: run?.app,
      timeoutMs: Math.min(spec.tests.timeoutMs, 2 ** 30),
    };
    const jobFile = path.join(scratch, 'job.json');
    writeFileSync(jobFile, JSON.stringify(job));
    const cli = createRequire(import.meta.url).resolve('@playwright/test/cli');
    const result = await runProcess({
      ...host,
      argv: [process.execPath, cli, 'test', '--config', CONFIG, ...(run ? [] : ['--list'])],
      cwd: spec.root,
      env: {
        ...withoutReportOverrides(host.env),
        [JOB_VARIABLE]: jobFile,
        // Compiled copies of the user's tests must not lie where an agent could come upon them.
        PWTEST_CACHE_DIR: path.join(scratch, 'cache'),
        // From Node 22.15 Playwright's hooks are synchronous, and would resolve an import before ours see it.
        PLAYWRIGHT_FORCE_ASYNC_LOADER: '1',
        ...workspaceVariables(spec.imports, run?.workspace, scratch),
      },
      log: path.join(logs, 'playwright.log'),
      timeoutMs: job.timeoutMs + 60_000,
    });
    if (!existsSync(job.report))
      return { tests: [], errors: [{ message: `Playwright ${describeEnd(result)}.\n${result.output}` }] };
    const report = reportSchema.parse(JSON.parse(readFileSync(job.report, 'utf8')));
    const tests = report.suites.flatMap((suite) => testsOf(suite, path.resolve(report.config.rootDir, suite.file), []));
    return { tests, errors: report.errors };
  });
}

/** These are meant for the user's own Playwright runs, and would send our report elsewhere or open an inspector. */
function withoutReportOverrides(env: Host['env']): Host['env'] {
  return without(env, (name) => /^(PLAYWRIGHT_JSON_OUTPUT_\w+|PWDEBUG|NO_COLOR)$/.test(name));
}

function testsOf(suite: z.output<typeof suiteSchema>, file: string, titles: string[]): PlaywrightTest[] {
  return [
    ...suite.specs.flatMap(({ title, line, tests }) =>
      tests.map((test) => ({ ...test, file, line, title: [...titles, title].join(' > ') })),
    ),
    ...(suite.suites ?? []).flatMap((child) => testsOf(child, file, child.title ? [...titles, child.title] : titles)),
  ];
}

export async function listPlaywrightFiles(spec: ScannedSpec, host: Host): Promise<Listing> {
  const files = testFiles(spec, 'playwright');
  if (files.length === 0) return { tests: [], problems: [] };
  const { tests, errors } = await runPlaywright(spec, host);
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
