import { existsSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { findChromium } from '../../browser/chromium.js';
import { readManifest } from '../../spec/resources/manifest.js';
import type { PresetName } from '../../spec/schemas/presets.js';
import { withoutProjectPackages, type Environment } from '../../system/environment.js';
import { installedAgents } from '../agents.js';
import { installedAt, missingPackages, PACKAGE_NAME } from '../own-package.js';
import { NPM, packageManagerOf, type PackageManager } from '../../spec/resources/package-managers.js';
import { ignoreOutput } from './gitignore.js';
import { render, writeNew, type Template } from './template.js';
import { addPlugin, type ConfigChange } from './vitest-config.js';

export interface Initialised {
  name: string;
  template: Template;
  files: Map<string, string>;
  config: ConfigChange;
  /** The lines that were added to `.gitignore`. */
  ignored: string[];
  manager: PackageManager;
  agents: PresetName[];
  /** The agent that the files name. */
  agent: PresetName;
  missingPackages: string[];
  hasBrowser: boolean;
}

export async function init(root: string, name: string, template: Template, env: Environment): Promise<Initialised> {
  const manager = await packageManagerOf(root, env);
  const agents = await installedAgents(root, env);
  const agent = agents[0] ?? 'claude';
  const isStarter = template !== 'scaffold-hbar';
  const hasBrowser = isStarter && Boolean(await findChromium(env).catch(() => undefined));
  const { PATH } = withoutProjectPackages(env);
  const appManager = which.sync(manager.name, { path: PATH, nothrow: true }) ? manager : NPM;
  const values = {
    name,
    agent,
    manager: appManager.name,
    install: appManager.install,
    pin: pinOf(root, appManager),
    browser: hasBrowser ? '' : '# ',
  };
  const installed = installedAt(root, PACKAGE_NAME) ?? path.join(root, 'node_modules', PACKAGE_NAME);
  const files = render(template, values, path.relative(root, path.join(installed, 'schemas')));
  // Without a lockfile of its own, Yarn treats a workspace as an unlisted part of the project around it.
  if (isStarter && appManager.name === 'yarn') files.set(`seeds/${name}/yarn.lock`, '');
  if (!existsSync(path.join(root, 'package.json')))
    files.set('package.json', `${JSON.stringify({ private: true, type: 'module' }, null, 2)}\n`);
  writeNew(root, files);
  const changed = { files, config: addPlugin(root), ignored: ignoreOutput(root) };
  return { name, template, ...changed, manager, agents, agent, hasBrowser, missingPackages: missingPackages(root) };
}

/** The seed's line for the project's own version of its manager, unless that lives in a file which the seed lacks. */
function pinOf(root: string, { name }: PackageManager): string {
  const { packageManager } = readManifest(root);
  const isPortable = packageManager?.startsWith(name) && !existsSync(path.join(root, '.yarn/releases'));
  return isPortable ? `\n  "packageManager": ${JSON.stringify(packageManager)},` : '';
}
