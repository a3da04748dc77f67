import { z } from 'zod';
import { byName, list, numeric, OTHER_FORMS, positiveInteger, section, shorthand, text } from '../parse/fields.js';
import { agentSchema, type AgentConfig } from './agent.js';

export const MAX_TRIALS = 1000;

/** The spec's keys that make many runs of it. */
export interface MatrixKeys {
  trials: number;
  parallelTrials: number;
  matrix: { agents: Record<string, AgentConfig>; models: string[]; skills: Record<string, string[]> };
}

export function matrixKeys(root: string): { [Key in keyof MatrixKeys]: z.ZodType<MatrixKeys[Key]> } {
  const fromList = (raw: unknown): unknown =>
    Array.isArray(raw) && raw.every((name) => name === null || typeof name === 'string')
      ? Object.fromEntries(raw.filter(Boolean).map((name) => [name, name]))
      : raw;
  const skillSet = z.preprocess((raw) => raw ?? [], list(text));
  return {
    trials: numeric(z.number().int().min(1).max(MAX_TRIALS))
      .default(1)
      .describe('How many times each cell of the matrix is run.'),
    parallelTrials: positiveInteger.default(2).describe('How many trials run at once.'),
    matrix: section({
      agents: z
        .preprocess(fromList, byName(shorthand('provider', agentSchema(root))))
        .register(OTHER_FORMS, { types: ['array'] })
        .default({})
        .describe('Agents by names of your choice, or a list of presets.'),
      models: list(text).describe('Models, each given to each agent.'),
      skills: byName(skillSet).default({}).describe('Lists that replace "skills", by names of your choice.'),
    })
      .prefault({})
      .describe('What to compare. Each combination is a cell.'),
  };
}
