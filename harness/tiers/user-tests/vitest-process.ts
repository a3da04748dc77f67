// The entry of the child that lists or runs the Vitest files that a spec names.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { TestError } from 'vitest';
import type { Plugin } from 'vitest/config';
import { createVitest, type TestCase, type TestModule } from 'vitest/node';
import { vitestJobSchema, type VitestReport } from './vitest-job.js';
import {
  ANYTHING,
  PLACEHOLDER,
  redirect,
  REDIRECTS_VARIABLE,
  rejectCheckout,
  type Redirects,
} from './imports/redirect.js';
import { isolatedViteConfig, NO_TRANSFORM_CACHE } from '../../system/vite-config.js';

const redirects = JSON.parse(readFileSync(process.env[REDIRECTS_VARIABLE] ?? '', 'utf8')) as Redirects;

/** While tests are listed there is no workspace yet, so each of its modules exports anything that is asked of it. */
const workspaceImports: Plugin = {
  name: 'vitest-harness:workspace-imports',
  enforce: 'pre',
  async resolveId(id, importer = '', options) {
    if (id.startsWith(PLACEHOLDER)) return id;
    const target = redirect(redirects, importer, id);
    if (!target || target.startsWith(PLACEHOLDER)) return target;
    return (await this.resolve(target, importer, options)) ?? target;
  },
  load(id) {
    if (id.startsWith(PLACEHOLDER)) return `${ANYTHING} Object.setPrototypeOf(__vite_ssr_exports__, anything);`;
    // Here and not in `resolveId`, which is not told the importer of a computed path.
    rejectCheckout(redirects, id);
    return undefined;
  },
};

function describeError(error: TestError): string {
  const frames = (error.stacks ?? []).filter(({ file }) => !file.includes('/node_modules/')).slice(0, 8);
  return [
    `${error.name ?? 'Error'}: ${error.message}`,
    error.message.includes('@workspace') && "(@workspace is the root of the app's folder.)",
    error.diff,
    ...frames.map(({ method, file, line, column }) => `    at ${method ? `${method} ` : ''}${file}:${line}:${column}`),
  ]
    .filter(Boolean)
    .join('\n');
}

function describeTest(test: TestCase, isListing: boolean): VitestReport['tests'][number] {
  const { state, errors = [] } = test.result();
  const unfinished = isListing ? 'passed' : 'failed';
  return {
    file: test.module.moduleId,
    line: test.location?.line ?? 1,
    title: test.fullName,
    state: state === 'pending' ? unfinished : state,
    durationMs: test.diagnostic()?.duration ?? 0,
    errors: state === 'failed' ? errors.map(describeError) : [],
  };
}

function errorsOutsideTests(module: TestModule): VitestReport['errors'] {
  const errors = [module, ...module.children.allSuites()].flatMap((suite) => suite.errors());
  return errors.map((error) => ({ file: module.moduleId, text: describeError(error) }));
}

const job = vitestJobSchema.parse(JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8')));
const { workspace } = job;
const vitest = await createVitest(
  'test',
  {
    ...NO_TRANSFORM_CACHE,
    config: false,
    // Vitest looks for a package in its root as a last resort, so the user's project must not be that root.
    root: process.cwd(),
    // A snapshot that is written as it is checked could not fail.
    update: 'none',
    include: [],
    watch: false,
    cache: false,
    globals: true,
    allowOnly: false,
    includeTaskLocation: true,
    // Vite does not see `require`, nor what a required file imports.
    execArgv: ['--import', new URL('./imports/register.js', import.meta.url).href],
    reporters: ['default'],
  },
  {
    ...isolatedViteConfig(path.join(path.dirname(job.report), 'vite')),
    plugins: [workspaceImports],
    resolve: { tsconfigPaths: Boolean(workspace) },
  },
);
await vitest.standalone();
const specifications = job.files.map((file) => vitest.getRootProject().createSpecification(file));
const { testModules, unhandledErrors } = await (workspace
  ? vitest.runTestSpecifications(specifications)
  : vitest.collectTests(specifications));
const report: VitestReport = {
  tests: testModules.flatMap((module) => [...module.children.allTests()].map((test) => describeTest(test, !workspace))),
  errors: [
    ...testModules.flatMap(errorsOutsideTests),
    ...unhandledErrors.map((error) => ({ text: `Unhandled ${describeError(error as TestError)}` })),
  ],
};
writeFileSync(job.report, JSON.stringify(report));
await vitest.close();
process.exit(0);
