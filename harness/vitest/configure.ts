import path from 'node:path';
import type { TestProject, Vitest, VitestPluginContext } from 'vitest/node';
import { notTheUsersTests } from '../spec/load.js';
import { SKILL_CACHE_FOLDER } from '../model/workspace-layout.js';
import { MatrixReporter } from './reporters/matrix.js';
import { ResultsReporter } from './reporters/results.js';
import { escapeGlob, isSpec, nestedSpecFiles, otherFiles, PROJECT_NAME, specFiles, type Specs } from './discovery.js';

const adjusted = new WeakSet<Vitest['config']>();

/** Fits the specs into the user's Vitest, once its projects are known. */
export function configureVitest(specs: Specs, context: VitestPluginContext): void {
  const { vitest } = context;
  if (adjusted.has(vitest.config)) return;
  adjusted.add(vitest.config);
  (vitest.config.reporters as unknown[]).unshift(
    new ResultsReporter(specs.session, vitest),
    new MatrixReporter(specs, vitest),
  );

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
  const caches = [specs.folder, path.dirname(specs.recipe)].map((folder) =>
    path.join(folder, '..', SKILL_CACHE_FOLDER),
  );
  for (const project of others) exclude(project, [...specs.runs, ...caches, ...folders], files);
  const own = vitest.projects.find(({ name }) => name === PROJECT_NAME);
  if (!own) return;
  for (const file of nestedSpecFiles(specs)) {
    vitest.logger.warn(`${file} is not run: a spec must be directly in ${specs.folder}.`);
  }
  for (const { file } of otherFiles(specs).filter(({ isKnown }) => !isKnown)) {
    vitest.logger.warn(`${file} is not run: it has none of a spec's keys, such as "prd".`);
  }
  own.config.maxWorkers = Math.max(
    specs.options.parallel ?? 1,
    ...[...specs.trials.values()].map(({ parallel }) => parallel),
  );
  own.config.sequence = {
    ...own.config.sequence,
    groupOrder: Math.max(0, ...others.map(({ config }) => config.sequence.groupOrder)) + 1,
  };
}

/** An agent's own tests, and the files that need a workspace to run against, are not among the user's tests. */
function exclude({ config }: TestProject, folders: string[], files: string[]): void {
  const relative = (file: string): string => escapeGlob(path.relative(config.dir || config.root, file));
  config.exclude = [...config.exclude, ...folders.map((folder) => `${relative(folder)}/**`), ...files.map(relative)];
}
