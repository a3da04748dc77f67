import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { optionsFromEnvironment } from '../job/env-options.js';
import { trialKeysOf } from '../spec/load.js';
import { MAX_TRIALS } from '../spec/schemas/matrix.js';
import { countTrials, trialsOf } from '../spec/trials.js';
import type { Environment } from '../system/environment.js';
import { bestEffort } from '../system/errors.js';

export interface TrialModule {
  specPath: string;
  name: string;
  parallel: number;
}

/**
 * Vitest shards by file, so each trial gets an empty one, which the plugin compiles. Its path holds the spec's own, so
 * that a filter for the spec finds its trials. Returns them by path.
 */
export function writeTrialModules(specPaths: string[], root: string, env: Environment): Map<string, TrialModule> {
  const modules = new Map<string, TrialModule>();
  for (const specPath of env.HARNESS_WORKSPACE ? [] : specPaths) {
    const stated = trialKeysOf(specPath);
    // A mistake here is reported by the spec's own suite.
    const keys =
      stated && bestEffort(() => ({ ...stated, trials: optionsFromEnvironment(env).trials ?? stated.trials }));
    if (!keys || countTrials(keys) === 0 || countTrials(keys) > MAX_TRIALS) continue;
    const top = path.join(keys.runs, '.trials');
    const folder = path.join(top, path.relative(root, specPath).replaceAll('../', ''));
    mkdirSync(folder, { recursive: true });
    writeFileSync(path.join(top, '.gitignore'), '*\n');
    for (const { name } of trialsOf(keys)) {
      const file = path.join(folder, `${name}.trial`);
      if (!existsSync(file)) writeFileSync(file, '');
      modules.set(file, { specPath, name, parallel: keys.parallelTrials });
    }
  }
  return modules;
}
