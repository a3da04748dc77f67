import { existsSync, readdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import type { Plugin, TestProjectInlineConfiguration } from 'vitest/config';
import type { TestProject, Vitest, VitestPluginContext } from 'vitest/node';
import { readDocument } from '../spec/document.js';
import { notTheUsersTests } from '../spec/load.js';
import { RUNS_FOLDER, SKILL_CACHE_FOLDER } from '../spec/workspace-layout.js';
import { isInside } from '../system/scratch.js';
import { compileSuite } from './compile.js';
import { SUITES_PLUGIN } from './global-setup.js';
import { isolatedViteConfig } from './isolated-config.js';
import { ResultsReporter } from './results-reporter.js';
import { Session } from './session.js';

export interface HarnessOptions {
  /** The folder of the specs, from Vitest's root. Default: `specs`. */
  specs?: string;
  /** What happens to a spec that may cost money when no filter names it. Default: skipped, but a failure under `CI`. */
  paid?: 'run' | 'skip';
  /** How many specs run at once. Default: 1. */
  parallel?: number;
}

const PROJECT_NAME = 'specs';
const SPEC_FILE = /\.ya?ml$/i;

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
      specs = {
        folder,
        runs: path.join(path.dirname(folder), RUNS_FOLDER),
        session: new Session(folder, options.paid, env),
        options,
      };
      // A `--project` that leaves the root out would also leave out this plugin, so the root then becomes a project too.
      if (isProjectAskedFor()) (config.test ??= {}).projects ??= [{ extends: true }];
      // With `test.projects`, Vitest 4 never calls this plugin's `configureVitest`, so ours joins the list.
      isInjected = Boolean(config.test?.projects?.push(specsProject(specs)));
      const { runs } = specs;
      return { server: { watch: { ignored: [(file: string): boolean => isInside(runs, file)] } } };
    },

    async configureVitest(context): Promise<void> {
      const { vitest, injectTestProjects } = context;
      if (!specs) return;
      if (!isInjected && !vitest.projects.some(({ name }) => name === PROJECT_NAME)) {
        isInjected = true;
        await injectTestProjects(specsProject(specs));
      }
      adjustVitest(specs, context);
    },
  };
}

interface Specs {
  folder: string;
  runs: string;
  session: Session;
  options: HarnessOptions;
}

function specsProject(specs: Specs): TestProjectInlineConfiguration {
  return {
    ...isolatedViteConfig(),
    ...({ extends: false } as object),
    // A linked spec is known by its place in the specs' folder.
    resolve: { preserveSymlinks: true },
    plugins: [suitesPlugin(specs)],
    test: {
      name: PROJECT_NAME,
      include: [`${escapeGlob(specs.folder)}/*.[yY]{[aA],}[mM][lL]`],
      exclude: [],
      attachmentsDir: path.join(specs.runs, '.attachments'),
      globalSetup: [fileURLToPath(new URL('./global-setup.js', import.meta.url))],
    },
  };
}

function suitesPlugin(specs: Specs): Plugin {
  return {
    name: SUITES_PLUGIN,
    enforce: 'pre',
    api: specs.session,
    configureVitest: (context) => adjustVitest(specs, context),
    // Our reader refuses a file that is too large or not UTF-8, so Vite is spared reading it first.
    load: (id) => (isSpec(specs, id) ? '' : undefined),
    async transform(_, id): Promise<{ code: string; map: null } | undefined> {
      if (!isSpec(specs, id)) return undefined;
      const { checks, inputs } = await specs.session.prepare(id);
      for (const input of inputs) if (input !== id) this.addWatchFile(input);
      return { code: compileSuite(id, checks), map: null };
    },
  };
}

/** Vitest does not show a plugin its flags this early. */
function isProjectAskedFor(): boolean {
  const { values } = parseArgs({ options: { project: { type: 'string', multiple: true } }, strict: false });
  return values.project?.includes(PROJECT_NAME) ?? false;
}

function isSpec({ folder }: Specs, id: string): boolean {
  return SPEC_FILE.test(id) && path.dirname(id) === folder;
}

function escapeGlob(file: string): string {
  return file.replace(/[()[\]{}*?!+@|\\]/g, '\\$&');
}

const adjusted = new WeakSet<Vitest['config']>();

function adjustVitest(specs: Specs, context: VitestPluginContext): void {
  const { vitest } = context;
  if (adjusted.has(vitest.config)) return;
  adjusted.add(vitest.config);
  (vitest.config.reporters as unknown[]).unshift(new ResultsReporter(specs.session, vitest));

  // A suite also depends on its validators, which a cache of transforms does not know.
  const hooks = context as Partial<
    Record<'defineCacheKeyGenerator', typeof context.experimental_defineCacheKeyGenerator>
  >;
  (hooks.defineCacheKeyGenerator ?? context.experimental_defineCacheKeyGenerator)(({ id }) =>
    isSpec(specs, id) ? false : undefined,
  );

  const others = vitest.projects.filter(({ name }) => name !== PROJECT_NAME);
  const named = specFiles(specs).map(notTheUsersTests);
  const [files, folders] = [named.flatMap((paths) => paths.files), named.flatMap((paths) => paths.folders)];
  for (const project of others)
    exclude(project, [specs.runs, path.join(specs.runs, '..', SKILL_CACHE_FOLDER), ...folders], files);
  const own = vitest.projects.find(({ name }) => name === PROJECT_NAME);
  if (!own) return;
  for (const file of nestedSpecFiles(specs)) {
    vitest.logger.warn(`${file} is not run: a spec must be directly in ${specs.folder}.`);
  }
  own.config.maxWorkers = specs.options.parallel ?? 1;
  own.config.sequence = {
    ...own.config.sequence,
    groupOrder: Math.max(0, ...others.map(({ config }) => config.sequence.groupOrder)) + 1,
  };
}

function specFiles({ folder }: Specs): string[] {
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => SPEC_FILE.test(name))
    .map((name) => path.join(folder, name));
}

function nestedSpecFiles({ folder }: Specs): string[] {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  const files = names
    .filter((name) => name.includes(path.sep) && SPEC_FILE.test(name))
    .map((name) => path.join(folder, name));
  return files.filter((file) => 'prd' in (readDocument(file, 'yaml', []) ?? {}));
}

/** An agent's own tests, and the files that need a workspace to run against, are not among the user's tests. */
function exclude({ config }: TestProject, folders: string[], files: string[]): void {
  const relative = (file: string): string => escapeGlob(path.relative(config.dir || config.root, file));
  config.exclude = [...config.exclude, ...folders.map((folder) => `${relative(folder)}/**`), ...files.map(relative)];
}
