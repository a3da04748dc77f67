import { createRequire } from 'node:module';
import { z } from 'zod';
import { idsOf } from '../model/check.js';
import { outcomeSchema } from '../model/outcome-schema.js';
import { reportPartSchema } from '../model/report-part.js';
import { Abort, infrastructure, messageOf } from '../system/abort.js';
import { fileDigest } from '../system/disk.js';
import type { TierResult } from '../tiers/tier.js';
import { hedera } from './hedera/index.js';
import type { Plugin, PluginTier } from './plugin.js';

export type { ChainReport } from './hedera/report.js';

/** Every spec has these. Each does nothing unless the spec has its keys. */
export const BUILT_IN: Plugin[] = [hedera];

const tierSchema = z.object({
  name: z.string().regex(/^(?!(static|commands|routes|semantic|clean-room|proof)$)./, 'must be a name of its own'),
  after: z.enum(['commands', 'routes', 'semantic']).optional(),
  plan: z.function(),
  run: z.function(),
});
const moduleSchema = z.object({
  default: z.object({ name: z.string().min(1), tiers: z.array(tierSchema).optional() }),
});
const planSchema = z.array(z.looseObject({ id: z.string().regex(/^\P{Cc}+$/u), description: z.string() }));
const resultSchema = z.object({
  outcomes: z.array(outcomeSchema.extend({ durationMs: z.number().default(0) })),
  part: reportPartSchema.optional(),
});

const loaded = new Map<string, { plugin: Plugin; digest: string }>();

export function pluginsOf({ plugins = [] }: { plugins?: string[] }): Plugin[] {
  return [...BUILT_IN, ...plugins.map((file) => loaded.get(file)?.plugin ?? loadPlugin(file))];
}

/** All plugins' keys of one kind. */
export function keysOf(plugins: Plugin[], kind: 'keys' | 'assertionKeys'): z.ZodRawShape {
  return Object.assign({}, ...plugins.map((plugin) => plugin[kind]?.(z))) as z.ZodRawShape;
}

export function loadPlugin(file: string): Plugin {
  const [known, digest] = [loaded.get(file), fileDigest(file)];
  // Node keeps a module for good, so the checks would be those of the old text.
  if (known && known.digest !== digest) throw new Error('it has changed since it was loaded, so restart the command');
  if (known) return known.plugin;
  const module = createRequire(file)(file) as { default: Plugin };
  parse(moduleSchema, { ...module });
  const plugin = { ...module.default, tiers: module.default.tiers?.map((tier) => guarded(tier, file)) };
  loaded.set(file, { plugin, digest });
  return plugin;
}

/** What a module returns is outside data, and its own errors are no fault of the app. */
function guarded(tier: PluginTier, file: string): PluginTier {
  const blame = (error: unknown): Abort =>
    error instanceof Abort
      ? error
      : infrastructure(`The tier "${tier.name}" failed: ${messageOf(error)}`, `Fix ${file}.`);
  return {
    title: tier.name,
    ...tier,
    plan: (spec) => parse(planSchema, tier.plan(spec)).map((check) => ({ ...check, tier: tier.name })),
    async run(context, shared): Promise<TierResult> {
      try {
        const { outcomes, part } = parse(resultSchema, await tier.run(context, shared));
        const own = idsOf(tier.plan(context.spec));
        return { outcomes: outcomes.filter(({ id }) => own.includes(id)), part };
      } catch (error) {
        throw blame(error);
      }
    },
  };
}

function parse<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const { data, error } = schema.safeParse(value);
  if (error) throw new Error(z.prettifyError(error));
  return data;
}
