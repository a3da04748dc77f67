import { z } from 'zod';
import { choice, flag, list, positiveInteger, section, text, workspacePath } from '../fields.js';

export const outputSchema = section({
  maxFiles: positiveInteger.optional(),
  maxBytes: positiveInteger.optional(),
  maxFileBytes: positiveInteger.optional(),
  paths: list(workspacePath),
  symlinks: choice(['none', 'inside', 'any']).default('inside'),
});

export const SKILL_LIMITS = { maxLines: 500, maxFiles: 50 };

const skillRules = section({
  folder: z.preprocess((raw) => (raw === '.' || raw === './' ? undefined : raw), workspacePath.optional()),
  name: text.optional(),
  maxLines: positiveInteger.default(SKILL_LIMITS.maxLines),
  maxFiles: positiveInteger.default(SKILL_LIMITS.maxFiles),
});

/** `skill: true` takes every default. */
export const skillSchema = z.preprocess((raw) => {
  const isOn = flag.safeParse(raw).data;
  return isOn === undefined ? raw : isOn ? {} : undefined;
}, skillRules.optional());

export type OutputPolicy = z.output<typeof outputSchema>;
export type SkillRules = z.output<typeof skillRules>;
