import { readlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { isOn, wholeNumber } from '../../job/env-options.js';
import type { Job } from '../../job/job.js';
import { loginScripts } from '../../spec/users.js';
import { digestOf, environmentKey } from '../../system/cache.js';
import { entryOf, fileDigest } from '../../system/disk.js';
import type { Environment } from '../../system/environment.js';
import { bestEffort } from '../../system/errors.js';
import { needsBrowser } from '../../tiers/warm.js';
import type { Stay } from '../messages.js';
import { lastValidation } from './record.js';

const DEFAULT_IDLE_S = 15 * 60;

/** The terms on which this job may use a resident and leave one, if it may. A `validate` leaves none until it is repeated. */
export function stayFor(job: Job, env: Environment): Stay | undefined {
  const { spec, validate } = job;
  const usual = isOn(env.CI) ? 0 : DEFAULT_IDLE_S;
  const idleMs = 1000 * (wholeNumber('HARNESS_KEEP_WARM_S', env.HARNESS_KEEP_WARM_S || undefined, 0) ?? usual);
  if (!validate || idleMs === 0 || !needsBrowser(spec) || !trustsResident(job)) return undefined;
  const { workspace } = validate;
  const last = lastValidation(workspace, env);
  const isRepeated = Date.now() - (last.read() ?? 0) < idleMs;
  last.write(Date.now());
  return isRepeated || validate.atStop ? { workspace, idleMs, key: keyOf(job, env) } : undefined;
}

function trustsResident({ spec, validate, cache, checks, judging }: Job): boolean {
  // Node keeps a module for good, with all that it imports.
  const loadsModules = Boolean(spec.plugins?.length) || loginScripts(spec).length > 0;
  // A validation is repeated if the resident fails it.
  const mayPay = checks.some(({ cost }) => cost === 'funds' || (cost === 'model' && judging !== 'frozen'));
  // Contained code must find no socket at which it could have commands run outside.
  return cache !== false && !validate!.cleanRoom && !loadsModules && !mayPay && !spec.sandbox;
}

function keyOf({ spec }: Job, env: Environment): string {
  const programs = [
    process.execPath,
    fileURLToPath(new URL('../main.js', import.meta.url)),
    createRequire(import.meta.url).resolve('@playwright/test/package.json'),
  ];
  // An agent may run the harness in a sandbox of its own, which the checks must then be in too.
  const namespaces = ['mnt', 'net', 'pid'].map((kind) => bestEffort(() => readlinkSync(`/proc/self/ns/${kind}`)));
  return digestOf([
    programs.map((file) => [file, entryOf(file).stamp]),
    [spec.file, ...spec.inputs].map((file) => [file, fileDigest(file)]),
    environmentKey(env),
    [process.cwd(), process.getuid?.(), process.getgroups?.(), namespaces],
  ]);
}
