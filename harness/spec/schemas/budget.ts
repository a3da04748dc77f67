import { z } from 'zod';
import { milliseconds, numeric, positiveInteger, section } from '../fields.js';

export const budgetSchema = section({
  tokens: positiveInteger.optional(),
  costUsd: numeric(z.number().positive()).optional(),
  wallTimeMs: milliseconds.optional(),
}).prefault({});

export type Budget = z.output<typeof budgetSchema>;
