import path from 'node:path';
import type { Framework, FrameworkDetectionItem } from '@vercel/frameworks';
import { commandsOf } from '../../spec/parse/shell-line.js';
import type { PackageManager } from '../../spec/resources/package-managers.js';
import type { Package, ProjectFiles } from './project-files.js';
import { hasScript, inFolder, whyUnsafe, withHooks } from './scripts.js';

const PLAIN_VITE = /^vite( [^&|;]*)?$/;
/** These open no port, and write nothing that Vite's dev server reads. */
const LEAVES_VITE_ALONE = /^(vite build|(vue-)?tsc|eslint|oxlint)( |$)(?!.*--fix)/;

export interface FoundServer {
  command: string;
  framework?: string;
  /** Whether it may serve what the build has written. */
  needsBuild: boolean;
  /** The scripts that may run while it serves. */
  beside: string[];
}

/** A package with a framework is the likeliest app. The address is not guessed: the server is started and watched. */
export async function findServer(
  project: ProjectFiles,
  packages: Package[],
  manager: PackageManager,
): Promise<FoundServer | undefined> {
  const found: FoundServer[] = [];
  for (const each of packages) {
    const framework = await frameworkOf(project, each);
    const script = ['dev', 'start'].find(
      (name) => hasScript(each, name) && !whyUnsafe(name, each, packages, { mayWatch: true }),
    );
    const usual =
      project.files.includes(path.join(each.folder, 'index.html')) || framework?.slug !== 'vite'
        ? framework?.settings.devCommand.value
        : undefined;
    const line = script ? `${manager.name} run ${script}` : usual && `${manager.exec} ${usual}`;
    const needsBuild = script === 'start' || packages.length > 1;
    // Other frameworks' builds and type checks write where their dev servers do.
    const beside =
      framework?.slug === 'vite' && !needsBuild && PLAIN_VITE.test(each.scripts.dev ?? '')
        ? standAloneScripts(each)
        : [];
    if (line && (framework || !isCompiler(each.scripts[script ?? ''])))
      found.push({ command: inFolder(each, line), framework: framework?.name, needsBuild, beside });
  }
  return found.find(({ framework }) => framework) ?? found[0];
}

function standAloneScripts({ scripts }: Package): string[] {
  const linesOf = (name: string): string[] => withHooks(name, scripts).flatMap(commandsOf);
  return Object.keys(scripts).filter((name) => linesOf(name).every((line) => LEAVES_VITE_ALONE.test(line)));
}

/** A library's `dev` script often only rebuilds it. */
function isCompiler(script = ''): boolean {
  return /^(tsc|tsup|tsdown|rollup|unbuild|vitest|jest)\b[^&|;]*$/.test(script);
}

async function frameworkOf(
  project: ProjectFiles,
  { folder, dependencies, devDependencies }: Package,
): Promise<Framework | undefined> {
  const { frameworkList } = await import('@vercel/frameworks');
  const holds = async ({
    path: file = '',
    matchPackage,
    matchContent = '',
  }: FrameworkDetectionItem): Promise<boolean> => {
    if (matchPackage) return matchPackage in dependencies || matchPackage in devDependencies;
    const named = path.join(folder, file);
    return project.files.includes(named) && new RegExp(matchContent, 'm').test(await project.read(named));
  };
  const matches: Framework[] = [];
  for (const framework of frameworkList.filter(({ settings }) => settings.devCommand.value)) {
    const [every, some] = await Promise.all(
      [framework.detectors?.every, framework.detectors?.some].map((items = []) => Promise.all(items.map(holds))),
    );
    if (framework.detectors && every!.every(Boolean) && (some!.length === 0 || some!.some(Boolean)))
      matches.push(framework);
  }
  return matches.find(({ slug }) => !matches.some(({ supersedes }) => slug && supersedes?.includes(slug)));
}
