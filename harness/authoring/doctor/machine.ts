import { createRequire } from 'node:module';
import { findChromium } from '../../browser/chromium.js';
import { PRESET_BY_NAME } from '../../agents/presets/index.js';
import { infrastructure } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';
import { bestEffort } from '../../system/errors.js';
import { gitIn } from '../../workspace/git.js';
import { installedAgents } from '../agents.js';
import { findConfig } from '../init/vitest-config.js';
import { missingPackages } from '../own-package.js';
import { packageManagerOf } from '../../spec/resources/package-managers.js';
import { asWarning, diagnose, type Diagnosis } from './diagnosis.js';

/** The oldest Node for each major version of Vitest. */
const NODE_FOR_VITEST: Record<string, string> = { 4: '20.19', 5: '22.12' };

/** What every run needs, whatever its spec. */
export async function* diagnoseMachine(root: string, env: Environment): AsyncGenerator<Diagnosis> {
  const { add } = await packageManagerOf(root, env);
  yield await diagnose('node', () => requireNode(NODE_FOR_VITEST[4]!, 'The harness'));
  yield await diagnose('git', async () => (await gitIn(root)(['--version'])).trim());
  yield await diagnose('vitest', () => {
    const version = bestEffort(
      () => createRequire(import.meta.url)('vitest/package.json') as { version: string },
    )?.version;
    const node = version && isAtLeast(version, '4.1') && NODE_FOR_VITEST[parseInt(version)];
    if (!node)
      throw infrastructure(`Vitest 4.1 or 5 is needed; found: ${version ?? 'none'}.`, `Run \`${add} vitest@4\`.`);
    requireNode(node, `Vitest ${version}`);
    return version;
  });
  yield asWarning(
    await diagnose('plugin', () => {
      const missing = missingPackages(root).join(' ');
      if (missing)
        throw infrastructure(`The project's own files cannot import ${missing}.`, `Run \`${add} ${missing}\`.`);
      const config = findConfig(root);
      if (config?.hasPlugin) return `in ${config.file}`;
      const remedy = config?.howToAdd ?? '`harness init NAME` writes one.';
      const cause = config ? `${config.file} lacks the plugin` : 'There is no Vitest config';
      throw infrastructure(`${cause}, so only the command line runs specs.`, remedy);
    }),
  );
}

/** With no spec, nothing says that these are needed. */
export async function* diagnoseOptional(root: string, env: Environment): AsyncGenerator<Diagnosis> {
  yield asWarning(await diagnose('browser', () => findChromium(env)));
  yield asWarning(
    await diagnose('agent', async () => {
      const agents = await installedAgents(root, env);
      if (agents.length > 0) return `on PATH: ${agents.join(', ')}`;
      const titles = Object.values(PRESET_BY_NAME).map(({ title }) => title);
      throw infrastructure('No agent is on PATH.', `Install one of: ${titles.join(', ')}.`);
    }),
  );
}

function requireNode(least: string, who: string): string {
  if (isAtLeast(process.versions.node, least)) return process.version;
  throw infrastructure(`${who} needs Node ${least} or later; this is ${process.version}.`, 'Install a newer Node.');
}

function isAtLeast(version: string, least: string): boolean {
  return version.localeCompare(least, 'en', { numeric: true }) >= 0;
}
