import { commandsOf } from '../../spec/parse/shell-line.js';
import { infrastructure } from '../../system/abort.js';
import { exitCodeOf, runProcess, type ProcessResult } from '../../system/process.js';
import type { TierContext } from '../tier.js';

const USES_NPM_REGISTRY = /^(npm|yarn|pnpm|bun)\b/;
const LOOKUP = ['view', 'npm', 'version', '--prefer-online', '--fetch-retries=0', '--fetch-timeout=20000'];
const NETWORK_CODE = /\b(ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ECONNRESET|ETIMEDOUT|ENETUNREACH|(E|ERR_PNPM_FETCH_)5\d\d)\b/;

/**
 * Aborts if an install failed because the registry is down. The output cannot show that, since a wrong address in the
 * app's manifest gives the same errors, so a package that is known to exist is looked up.
 */
export async function requireRegistry(
  command: string,
  failure: ProcessResult,
  log: string,
  { tree, env, redactor, signal, sandbox }: TierContext,
): Promise<void> {
  const isSuspect = failure.end.reason === 'timeout' || NETWORK_CODE.test(failure.output);
  if (!isSuspect || !commandsOf(command).some((part) => USES_NPM_REGISTRY.test(part))) return;
  const lookup = await runProcess({
    argv: ['npm', ...LOOKUP, `--cache=${log}.cache`],
    cwd: tree.folder,
    env,
    log,
    redactor,
    signal,
    sandbox,
    timeoutMs: 60_000,
  });
  if (exitCodeOf(lookup) === 0 || !NETWORK_CODE.test(lookup.output)) return;
  throw infrastructure(
    `\`${command}\` failed, and the package registry does not answer.`,
    'Check the network, then run again.',
    failure.output,
  );
}
