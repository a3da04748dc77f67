import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { RECIPE_FOLDER, RUNS_FOLDER } from '../../model/workspace-layout.js';
import { recordingsFolder } from '../../spec/resources/recordings.js';
import type { ListedSpec } from '../../spec/spec.js';
import type { Environment } from '../../system/environment.js';
import { requireBubblewrap, sandboxArguments, type Sandbox } from '../../system/sandbox.js';
import { isInside, socketsFolder, temporaryFolder } from '../../system/scratch.js';
import { signersFolder } from '../../tiers/chain/key-file.js';

/** Hides the signers' keys, and every place that holds the checks or an answer: other runs and git histories too. */
export function sandboxFor(spec: ListedSpec, visible: string[], env: Environment): Sandbox {
  const from = spec.seed?.from;
  const seed = from?.kind === 'git' && path.isAbsolute(from.repo) ? [from.repo] : [];
  const inRoot = readdirSync(spec.root).filter(
    (name) => /^(\.git$|\.env)/.test(name) || [RUNS_FOLDER, RECIPE_FOLDER].includes(name),
  );
  const folders = [
    temporaryFolder(),
    socketsFolder(),
    ...seed,
    ...(from?.kind === 'project' ? repositoriesAbove(spec.root) : []),
    path.dirname(spec.file),
    recordingsFolder(spec),
    signersFolder(env),
    ...inRoot.map((name) => path.join(spec.root, name)),
  ];
  return {
    hidden: [...folders.filter((folder) => canBeHidden(folder, spec)), ...spec.inputs, ...Object.keys(spec.seal)],
    visible,
  };
}

/** A folder that holds the project also holds the agent's own script, if it has one. */
export function canBeHidden(folder: string, { root }: Pick<ListedSpec, 'root'>): boolean {
  return !isInside(folder, root);
}

function repositoriesAbove(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [] : [...[path.join(parent, '.git')].filter(existsSync), ...repositoriesAbove(parent)];
}

export function requireSandbox(env: Environment): void {
  requireBubblewrap(['bwrap', ...sandboxArguments({ hidden: [], visible: [] }, []), '--', 'true'], env);
}
