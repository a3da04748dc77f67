import type { z } from 'zod';
import { entry, list, section, text, verbatim } from '../fields.js';
import { gitRef } from './seed.js';

const word = text.transform((value) => value.trim());
const location = { repo: word.optional(), ref: gitRef.optional() };

export const skillsIndexSchema = section({
  description: verbatim.optional(),
  defaults: section(location).prefault({}),
  skills: list(entry({ name: word, path: word, tags: list(text), description: verbatim.optional(), ...location })),
});

export type SkillsIndex = z.output<typeof skillsIndexSchema>;
