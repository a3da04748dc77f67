import path from 'node:path';
import type { Problem } from '../spec/parse/problems.js';
import { testFiles, type ListedSpec, type Spec } from '../spec/spec.js';
import { loginScripts } from '../spec/users.js';
import { withScratch } from '../system/scratch.js';
import { listPlaywrightFiles } from '../tiers/routes/user-files.js';
import type { Host } from '../tiers/tier.js';
import { checksumsOf } from '../tiers/user-tests/checksums.js';
import { layoutOf } from '../tiers/user-tests/imports/classify.js';
import { scanImports } from '../tiers/user-tests/imports/scan.js';
import type { Listing } from '../tiers/user-tests/index.js';
import { listOnce } from '../tiers/user-tests/listing-cache.js';
import { listVitestFiles } from '../tiers/user-tests/vitest-files.js';
import { codeSandboxFor, requireCodeSandbox } from './code-sandbox.js';
import type { JobOptions } from './job.js';

/** Has each runner list the tests in the user's files, and takes those files' checksums. */
export async function listUserTests(
  spec: Spec,
  host: Host,
  problems: Problem[],
  { cache = true, validate }: JobOptions,
): Promise<ListedSpec> {
  const layout = layoutOf(spec, validate?.workspace);
  const imports = scanImports(testFiles(spec), layout, problems);
  const seal = checksumsOf([...Object.keys(imports.files), ...loginScripts(spec), ...(spec.plugins ?? [])]);
  const unlisted = { ...spec, userTests: { vitest: [], playwright: [] }, imports, seal };
  const list = (runner: 'vitest' | 'playwright', lister: typeof listVitestFiles): Promise<Listing> => {
    const files = testFiles(spec, runner);
    const start = (): Promise<Listing> =>
      spec.sandbox && files.length > 0 ? listInSandbox(unlisted, host, lister) : lister(unlisted, host);
    return cache ? listOnce(files, host, start, layout) : start();
  };
  const [vitest, playwright] = await Promise.all([
    list('vitest', listVitestFiles),
    list('playwright', listPlaywrightFiles),
  ]);
  problems.push(...vitest.problems, ...playwright.problems);
  return { ...unlisted, userTests: { vitest: vitest.tests, playwright: playwright.tests } };
}

/** Listing runs the files and their helpers, which an agent may have edited where `validate` works in place. */
function listInSandbox(spec: ListedSpec, host: Host, lister: typeof listVitestFiles): Promise<Listing> {
  return withScratch('listing', (state) => {
    const places = { workspace: path.join(state, 'workspace'), runDirectory: spec.runs, state };
    const sandbox = codeSandboxFor(spec, places, host.env);
    requireCodeSandbox(sandbox, host.env);
    return lister(spec, { ...host, sandbox });
  });
}
