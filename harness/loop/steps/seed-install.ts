import path from 'node:path';
import { evidenceOf, failed, FREE } from '../../model/check.js';
import { INSTALL } from '../../spec/schemas/commands.js';
import { infrastructure } from '../../system/abort.js';
import { removeWithEmptyParents } from '../../system/scratch.js';
import { isManifest } from '../../tiers/commands/footprint.js';
import { INSTALL_ID } from '../../tiers/commands/index.js';
import { onlyFetches } from '../../tiers/commands/plain-install.js';
import { runChecks } from '../../tiers/index.js';
import { guardPaths } from '../checks/protected-paths.js';
import { siteOf } from '../checks/workspace-checks.js';
import type { Run } from '../context.js';

/** A source file, a folder or a script that the agent is yet to write. */
const LACKS_A_FILE =
  /\bENOENT\b|no such file|can't cd|cannot (open|find module)|missing script|no inputs were found|could not resolve entry/i;
const LACKS_A_LOCKFILE =
  /(existing|missing|no|without a)[ _](package-lock|lockfile)|lock\S* (is absent|not found|would have been created)/i;

/** Aborts if `install` fails on the untouched seed, for which no attempt may be charged. */
export async function tryInstall(run: Run, baseCommit: string): Promise<void> {
  const { job, recorder, workspace } = run;
  const { spec } = job;
  const { folder, history } = workspace;
  const install = spec.commands.find(({ name }) => name === INSTALL);
  const hasRun = [...spec.seed!.preflight, ...spec.baseline].some(({ command }) => command === install?.command);
  if (!install || hasRun) return;
  const files = await history.filesOf(baseCommit);
  const hasManifest = files.some((file) => isManifest(path.basename(file)));
  if (!hasManifest && (onlyFetches(install.command) || files.length === 0)) return;

  recorder.phase('seeding', INSTALL);
  const undoDamage = guardPaths(spec, workspace, baseCommit);
  const site = siteOf(run, workspace.treeOf(folder, files), undefined, recorder.path('logs', 'seed-install'));
  const checks = site.checks.filter(({ id }) => id === INSTALL_ID);
  const { outcomes, commandResults } = await runChecks({ ...site, checks, onStep: () => {} }, [INSTALL_ID], FREE);
  await undoDamage();
  // The packages stay for the agent. What would ship, such as a lockfile, is not its work.
  const written = await history.changes(baseCommit, await workspace.snapshot());
  for (const { file } of written) await removeWithEmptyParents(folder, path.join(folder, file));
  const replaced = written.filter(({ kind }) => kind !== 'added').map(({ file }) => file);
  if (replaced.length > 0) await history.restore(baseCommit, replaced);

  const failure = outcomes.find((outcome) => outcome.id === INSTALL_ID && failed(outcome));
  if (!failure) return;
  const timedOut = commandResults.some((result) => result.timedOut);
  if (!timedOut && (!hasManifest || [LACKS_A_FILE, LACKS_A_LOCKFILE].some((sign) => sign.test(failure.details ?? ''))))
    return;
  throw infrastructure(
    `On the untouched seed, ${failure.message}`,
    timedOut
      ? 'Raise its "timeoutMs", or check the network. No agent was started.'
      : `Fix the seed or the command. If that is the agent's job, give the command another name than "${INSTALL}".`,
    evidenceOf({ ...failure, message: '' }),
  );
}
