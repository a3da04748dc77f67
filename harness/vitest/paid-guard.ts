import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Vitest } from 'vitest/node';
import { isOn } from '../job/env-options.js';
import { endedEarly } from '../report/verdict.js';
import type { Answer } from '../suite/protocol.js';
import type { Environment } from '../system/environment.js';
import { isInside } from '../system/scratch.js';
import type { HarnessOptions } from './options.js';

/** Nothing is paid for unasked. Returns the answer for a paid spec that nobody asked for. */
export function withoutConsent(
  specPath: string,
  vitest: Vitest,
  paid: HarnessOptions['paid'],
  env: Environment,
): Answer | undefined {
  if (paid === 'run' || isNamedByFilter(specPath, vitest)) return undefined;
  const how = `\`vitest run ${path.relative(process.cwd(), specPath)}\``;
  const reason = `this spec starts an agent that may cost money, so it runs only when named: ${how}.`;
  if (paid === 'skip' || !isOn(env.CI)) return { skipped: `Skipped: ${reason}` };
  return endedEarly(
    'infrastructure',
    `Not started: ${reason}\nIn CI a skip could pass unseen, so choose: harness({ paid: 'run' }) or harness({ paid: 'skip' }).`,
  );
}

function isNamedByFilter(specPath: string, vitest: Vitest): boolean {
  const filters = (vitest as { filenamePattern?: string[] }).filenamePattern ?? [];
  const spec = specPath.toLowerCase();
  const names = (named: string): boolean => {
    const folder = path.dirname(specPath);
    // `specs/shop` means shop.yaml if there is one, though Vitest also runs shop-big.yaml for it.
    const exact = ['.yaml', '.yml']
      .map((ending) => named + ending)
      .find((file) => named !== folder && existsSync(file));
    const isOfItsTrials = named.includes(`/${path.basename(folder)}/${path.basename(specPath)}/`);
    return isOfItsTrials || (isInside(folder, named) && spec.startsWith((exact ?? named).toLowerCase()));
  };
  return filters.some(
    (filter) =>
      filter === path.basename(specPath) ||
      names(path.resolve(filter)) ||
      names(path.resolve(vitest.config.root, filter)),
  );
}
