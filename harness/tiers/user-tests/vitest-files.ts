import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { withCoverage } from '../../coverage/records.js';
import { failed, type Check, type Defect } from '../../model/check.js';
import { testFiles, type ListedSpec } from '../../spec/spec.js';
import { describeEnd, runProcess } from '../../system/process.js';
import { widened } from '../../system/sandbox.js';
import { withScratch } from '../../system/scratch.js';
import { INSTALL_ID } from '../commands/index.js';
import { resetWithoutServer } from '../reset.js';
import type { Host, Tier, TierResult } from '../tier.js';
import { workspaceVariables } from './imports/environment.js';
import { filesOfChecks, listingOf, UserTests, type Listing, type ScannedSpec, type UserTestResult } from './index.js';
import { sandboxForTests } from './sandbox.js';
import { vitestReportSchema, type VitestJob, type VitestReport } from './vitest-job.js';

const RUNNER = fileURLToPath(new URL('./vitest-process.js', import.meta.url));

const testsOf = (spec: ListedSpec): UserTests => new UserTests('test', spec, spec.userTests.vitest);

export const vitestFilesTier: Tier = {
  name: 'commands',
  plan: (spec): Check[] => testsOf(spec).plan('commands'),

  blockedBy: (earlier) =>
    earlier.some((outcome) => failed(outcome) && outcome.id === INSTALL_ID) ? `${INSTALL_ID} failed` : undefined,

  async run(context): Promise<TierResult> {
    context.onStep('Vitest files');
    const { tree, logs, chosen } = context;
    const checks = testsOf(context.spec)
      .plan('commands')
      .filter(({ id }) => chosen.has(id));
    const spec = { ...context.spec, ...filesOfChecks(context.spec, 'vitest', checks) };
    const report: VitestReport = { tests: [], errors: [] };
    // An error outside any test falls on every file of its process, so hidden files get a process of their own.
    for (const hidden of [false, true]) {
      const files = spec.tests.vitest.filter((entry) => Boolean(entry.hidden) === hidden).map(({ file }) => file);
      if (files.length === 0) continue;
      await resetWithoutServer(context);
      const host = { ...context, env: withCoverage(context.env, context.coverage) };
      const part = await runVitest(spec, files, host, {
        workspace: tree.folder,
        log: path.join(logs, 'vitest.log'),
      });
      report.tests.push(...part.tests);
      report.errors.push(
        ...part.errors.flatMap(({ file, text }) => (file ? [file] : files).map((each) => ({ file: each, text }))),
      );
    }
    const errorsOf = (file: string): string[] =>
      report.errors.filter((error) => error.file === file).map(({ text }) => text);
    const results = report.tests.map(({ errors, ...test }): UserTestResult => {
      const all = errors.length > 0 ? errors : errorsOf(test.file);
      return all.length > 0 ? { ...test, state: 'failed', defect: defectOf(all) } : test;
    });
    const whyMissing = ({ file }: { file: string }): Defect => ({
      message: 'The test did not run.',
      details: errorsOf(file).join('\n\n'),
    });
    return { outcomes: testsOf(spec).outcomes(results, whyMissing) };
  },
};

function defectOf(errors: string[]): Defect {
  const [message = '', ...details] = errors.join('\n\n').split('\n');
  return { message, details: details.join('\n') };
}

export async function listVitestFiles(spec: ScannedSpec, host: Host): Promise<Listing> {
  const files = testFiles(spec, 'vitest');
  if (files.length === 0) return { tests: [], problems: [] };
  const report = await runVitest(spec, files, host, {});
  const remedy = 'It must load before the app exists: use what it imports from the app only in tests and hooks.';
  // A test that has failed before it ran is one marked `.only`.
  const errors = [
    ...report.errors,
    ...report.tests.flatMap(({ file, errors }) => errors.map((text) => ({ file, text }))),
  ];
  return listingOf(
    files,
    report.tests.map((test) => ({ ...test, isSkipped: test.state === 'skipped' })),
    errors.map(({ file, text }) => ({
      file: file ?? spec.file,
      line: 1,
      message: `The tests cannot be listed: ${text}`,
      remedy,
    })),
  );
}

/** The files import the agent's code, so they run in a child that can be ended, with no module kept from before. */
function runVitest(
  spec: ScannedSpec,
  files: string[],
  { env, redactor, signal, sandbox, onProgress }: Host,
  { workspace, log }: { workspace?: string; log?: string },
): Promise<VitestReport> {
  return withScratch('vitest', async (scratch) => {
    const job: VitestJob = {
      files,
      workspace,
      report: path.join(scratch, 'report.json'),
    };
    const jobFile = path.join(scratch, 'job.json');
    writeFileSync(jobFile, JSON.stringify(job));
    const result = await runProcess({
      argv: [process.execPath, RUNNER, jobFile],
      cwd: workspace ?? scratch,
      env: { ...env, ...workspaceVariables(spec.imports, workspace, scratch) },
      log: log ?? path.join(scratch, 'vitest.log'),
      timeoutMs: spec.tests.timeoutMs,
      redactor,
      signal,
      sandbox: widened(sandboxForTests(sandbox, spec.imports, files), { writable: [scratch] }),
      onProgress,
    });
    if (existsSync(job.report)) return vitestReportSchema.parse(JSON.parse(readFileSync(job.report, 'utf8')));
    return { tests: [], errors: [{ text: `Vitest ${describeEnd(result)}.\n${result.output}` }] };
  });
}
