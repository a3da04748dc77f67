import { withCoverage } from '../../coverage/records.js';
import { checkId, outcomeOf, type Check } from '../../model/check.js';
import { hasHiddenVisits, type Spec } from '../../spec/spec.js';
import type { Site, Tier, TierResult } from '../tier.js';
import { withServices } from './services.js';

/** The services were started before any tier ran. This finds those that are not running. */
export const servicesTier: Tier = {
  name: 'commands',
  plan: ({ services = {} }: Spec): Check[] =>
    Object.entries(services).map(([name, { source }]) => ({
      id: checkId('service', name),
      tier: 'commands',
      description: `The service "${name}" keeps running.`,
      source,
    })),

  blockedBy: () => undefined,

  run({ spec, services }): Promise<TierResult> {
    const withheld = hasHiddenVisits(spec) && { detailsForAgent: '', attachments: [] };
    const outcomes = Object.keys(spec.services ?? {}).map((name) => {
      const defect = services?.defectOf(name);
      return outcomeOf(checkId('service', name), defect && { ...defect, ...withheld }, 0);
    });
    return Promise.resolve({ outcomes: services ? outcomes : [] });
  },
};

/** Gives the tiers their services and the spec's variables, unless they have them. */
export function withTierServices<Context extends Site, Result>(
  context: Context,
  use: (context: Context) => Promise<Result>,
): Promise<Result> {
  const { spec, tree, env, redactor, signal, sandbox, logs, servicesStartOnSeed } = context;
  if (context.services) return use(context);
  if (spec.services) context.onStep('services');
  return withServices(
    spec,
    {
      cwd: tree.folder,
      env: withCoverage(env, context.coverage),
      redactor,
      signal,
      sandbox,
      logs,
      servicesStartOnSeed,
    },
    (services) => use({ ...context, services, env: { ...env, ...services.env } }),
  );
}
