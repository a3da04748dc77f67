import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import type { Plugin, TestProjectInlineConfiguration } from 'vitest/config';
import { RECIPE_FOLDER, RUNS_FOLDER } from '../model/workspace-layout.js';
import { compileSuite } from '../suite/compile.js';
import { isInside } from '../system/scratch.js';
import { isolatedViteConfig, NO_TRANSFORM_CACHE } from '../system/vite-config.js';
import { configureVitest } from './configure.js';
import { escapeGlob, isSpec, otherFiles, PROJECT_NAME, specFiles, type Specs } from './discovery.js';
import { SUITES_PLUGIN } from './global-setup.js';
import type { HarnessOptions } from './options.js';
import { Session } from './session.js';
import { writeTrialModules } from './trial-modules.js';

/** Makes each spec a Vitest suite, in a project of its own beside the user's tests. */
export function harness(options: HarnessOptions = {}): Plugin {
  // Taken now, before Vite adds the variables of `.env` files to it.
  const env = { ...process.env };
  let specs: Specs | undefined;
  let isInjected = false;
  return {
    name: 'vitest-harness',

    config(config): object {
      const root = realpathSync(path.resolve(config.test?.root ?? config.root ?? ''));
      const folder = path.resolve(root, options.specs ?? 'specs');
      // A project with `extends: true` configures this plugin again.
      if (specs) return {};
      const recipe = path.join(root, RECIPE_FOLDER, 'spec.yaml');
      const runs = [path.join(path.dirname(folder), RUNS_FOLDER), path.join(root, RECIPE_FOLDER, RUNS_FOLDER)];
      const trials = writeTrialModules(specFiles({ folder, recipe }), root, env);
      specs = {
        trials,
        folder,
        recipe,
        runs: existsSync(recipe) ? runs.toReversed() : runs,
        session: new Session(options, trials, env),
        options,
      };
      // A `--project` that leaves the root out would also leave out this plugin, so the root then becomes a project too.
      if (isProjectAskedFor()) (config.test ??= {}).projects ??= [{ extends: true }];
      // With `test.projects`, Vitest 4 never calls this plugin's `configureVitest`, so ours joins the list.
      isInjected = Boolean(config.test?.projects?.push(specsProject(specs)));
      return { server: { watch: { ignored: [(file: string): boolean => runs.some((each) => isInside(each, file))] } } };
    },

    async configureVitest(context): Promise<void> {
      const { vitest, injectTestProjects } = context;
      if (!specs) return;
      if (!isInjected && !vitest.projects.some(({ name }) => name === PROJECT_NAME)) {
        isInjected = true;
        await injectTestProjects(specsProject(specs));
      }
      configureVitest(specs, context);
    },
  };
}

function specsProject(specs: Specs): TestProjectInlineConfiguration {
  return {
    ...isolatedViteConfig(),
    ...({ extends: false } as object),
    // A linked spec is known by its place in the specs' folder.
    resolve: { preserveSymlinks: true },
    plugins: [suitesPlugin(specs)],
    test: {
      ...NO_TRANSFORM_CACHE,
      name: PROJECT_NAME,
      // A suite only waits for its verdict, and a thread starts sooner than a process.
      pool: 'threads',
      include: [
        `${escapeGlob(specs.folder)}/*.[yY]{[aA],}[mM][lL]`,
        ...[specs.recipe, ...specs.trials.keys()].map(escapeGlob),
      ],
      exclude: [
        ...new Set([...specs.trials.values()].map(({ specPath }) => escapeGlob(specPath))),
        ...otherFiles(specs).map(({ file }) => escapeGlob(file)),
      ],
      attachmentsDir: path.join(specs.runs[0]!, '.attachments'),
      globalSetup: [fileURLToPath(new URL('./global-setup.js', import.meta.url))],
    },
  };
}

function suitesPlugin(specs: Specs): Plugin {
  return {
    name: SUITES_PLUGIN,
    enforce: 'pre',
    api: specs.session,
    configureVitest: (context) => configureVitest(specs, context),
    // Our reader refuses a file that is too large or not UTF-8, so Vite is spared reading it first.
    load: (id) => (isSpec(specs, id) ? '' : undefined),
    async transform(_, id): Promise<{ code: string; map: null } | undefined> {
      if (!isSpec(specs, id)) return undefined;
      const { inputs, ...plan } = await specs.session.prepare(id);
      for (const input of specs.trials.has(id) ? [] : inputs) if (input !== id) this.addWatchFile(input);
      return { code: compileSuite(id, plan), map: null };
    },
  };
}

/** Vitest does not show a plugin its flags this early. */
function isProjectAskedFor(): boolean {
  const { values } = parseArgs({ options: { project: { type: 'string', multiple: true } }, strict: false });
  return values.project?.includes(PROJECT_NAME) ?? false;
}
