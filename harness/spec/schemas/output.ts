import { z } from 'zod';
import { choice, flag, list, OTHER_FORMS, positiveInteger, section, text, workspacePath } from '../parse/fields.js';

export const outputSchema = section({
  maxFiles: positiveInteger.optional().describe('The most files.'),
  maxBytes: positiveInteger.optional().describe('The most bytes in all.'),
  maxFileBytes: positiveInteger.optional().describe('The most bytes in one file.'),
  paths: list(workspacePath).describe('Files, folders or globs outside which there may be nothing.'),
  symlinks: choice(['none', 'inside', 'any'])
    .default('inside')
    .describe('Which links are allowed. inside means relative links to something in the result.'),
});

export const SKILL_LIMITS = { maxLines: 500, maxFiles: 50 };

const skillRules = section({
  folder: z
    .preprocess((raw) => (raw === '.' || raw === './' ? undefined : raw), workspacePath.optional())
    .describe("Where the skill is, if not at the workspace's root."),
  name: text.optional().describe('What it must be called, if not as its folder.'),
  maxLines: positiveInteger.default(SKILL_LIMITS.maxLines).describe('The most lines of SKILL.md.'),
  maxFiles: positiveInteger.default(SKILL_LIMITS.maxFiles).describe('The most files in the skill.'),
});

/** `skill: true` takes every default. */
export const skillSchema = z
  .preprocess((raw) => {
    const isOn = flag.safeParse(raw).data;
    return isOn === undefined ? raw : isOn ? {} : undefined;
  }, skillRules.optional())
  .register(OTHER_FORMS, { types: ['boolean'] });

export type OutputPolicy = z.output<typeof outputSchema>;
export type SkillRules = z.output<typeof skillRules>;
