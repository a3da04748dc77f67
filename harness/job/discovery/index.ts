import which from 'which';
import { packageManagerOf, type PackageManager } from '../../spec/resources/package-managers.js';
import { commandsSchema } from '../../spec/schemas/commands.js';
import { AUTOMATIC_URL, smokeSchema } from '../../spec/schemas/smoke.js';
import type { Spec } from '../../spec/spec.js';
import { usageError } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';
import { checksOfLanguages } from './languages.js';
import type { Package, ProjectFiles } from './project-files.js';
import { hasScript, inFolder, packagesOf, SCRIPT_NAMES, whyUnsafe } from './scripts.js';
import { findServer } from './server.js';

/** A dev server may compile a page as it is first asked for, and one word is enough to show that a page is not blank. */
export const PAGE_DEFAULTS = { timeoutMs: 60_000, hydrationTimeoutMs: 15_000, minBodyTextLength: 1 };

export interface Discovery {
  spec: Spec;
  /** What was found, and what was not, for the user. */
  found: string[];
  missing: string[];
}

/**
 * Gives a spec with no checks those of its project. `versions` are the trees that will be compared, the newest last: a
 * check that only the earlier one has must not vanish with its script.
 */
export async function discover(spec: Spec, versions: ProjectFiles[], env: Environment): Promise<Discovery> {
  const manager = await packageManagerOf(spec.root);
  const missing = new Set<string>();
  const lines = new Map<string, string>();
  let earlier: string[] | undefined;
  let server: Awaited<ReturnType<typeof findServer>>;
  for (const project of versions) {
    const packages = await packagesOf(project);
    for (const [name, line] of [...scriptChecks(packages, manager, missing), ...(await checksOfLanguages(project))])
      if (isInstalled(line, env)) lines.set(name, line);
      else missing.add(`\`${line}\` was not run: its program is not installed.`);
    server = (await findServer(project, packages, manager)) ?? server;
    earlier ??= [...lines.keys(), ...(server ? ['server'] : [])];
  }
  for (const project of versions)
    requireNoPublishing([...lines.values(), server?.command ?? ''], await packagesOf(project), manager);
  if (![...lines.keys()].some((name) => name.includes('test'))) missing.add('No command that runs tests was found.');
  if (!server) missing.add('No dev server was found, so no page is checked.');

  const source = { file: spec.file, line: 1 };
  const commands = commandsSchema
    .parse({ commands: [...lines].map(([name, command]) => ({ name, command, source })) })
    .commands.map((each) => ({
      ...each,
      discovered: {
        prepares: each.name.endsWith('install') || (each.name.startsWith('build') && Boolean(server?.needsBuild)),
        isNew: !earlier?.includes(each.name),
      },
    }));
  const isBeside = (line: string): boolean =>
    server?.beside.some((name) => line.endsWith(`${manager.name} run ${name}`)) ?? false;
  const needed = commands.filter(({ command }) => !isBeside(command)).map(({ name }) => name);
  const needs = needed.length < commands.length ? needed : undefined;
  const address = { command: server?.command, url: AUTOMATIC_URL, needs, source };
  const smoke = server && {
    ...smokeSchema.parse({ server: address, defaults: PAGE_DEFAULTS, source }),
    discovered: earlier?.includes('server') ? ('old' as const) : ('new' as const),
  };
  const found = [...lines, ...(server ? [[server.framework ?? 'server', server.command]] : [])];
  return {
    spec: { ...spec, commands, smoke },
    found: found.map(([name, line]) => `${name}: ${line}`),
    missing: [...missing],
  };
}

/** The root's script stands for all workspaces. Where it has none, each workspace's own is run. */
function scriptChecks(packages: Package[], manager: PackageManager, missing: Set<string>): [string, string][] {
  return Object.entries(SCRIPT_NAMES).flatMap(([kind, names]) => {
    const checkOf = (each: Package): [string, string][] => {
      const present = names.filter((name) => hasScript(each, name));
      const script = present.find((name) => !whyUnsafe(name, each, packages));
      if (present[0] && !script)
        missing.add(
          `The script "${present[0]}" in ${each.folder}/package.json was not run: ${whyUnsafe(present[0], each, packages)}.`,
        );
      // Many test runners watch unless they are told that nobody does.
      const line = `${kind === 'test' ? 'CI=true ' : ''}${manager.name} run ${script}`;
      return script ? [[each.folder === '.' ? kind : `${kind}:${each.folder}`, inFolder(each, line)]] : [];
    };
    const ofRoot = packages.filter(({ folder }) => folder === '.').flatMap(checkOf);
    return ofRoot.length > 0 ? ofRoot : packages.flatMap(checkOf);
  });
}

/** Each line runs on every tree. To leave it out would let a branch drop a check by rewording its script. */
function requireNoPublishing(lines: string[], packages: Package[], manager: PackageManager): void {
  const chosen = lines.map((line) => line.replace('CI=true ', ''));
  for (const each of packages) {
    const script = Object.keys(each.scripts)
      .filter((name) => chosen.includes(inFolder(each, `${manager.name} run ${name}`)))
      .find((name) => whyUnsafe(name, each, packages, { mayWatch: true }));
    if (script)
      throw usageError(
        `The script "${script}" in ${each.folder}/package.json may deploy or publish on one of the two trees, so nothing was run.\nName the checks in a recipe: \`harness init\` writes one.`,
      );
  }
}

function isInstalled(line: string, { PATH }: Environment): boolean {
  const program = /^(python3|uv|poetry|go|cargo) /.exec(line)?.[1];
  return !program || which.sync(program, { path: PATH, nothrow: true }) !== null;
}
