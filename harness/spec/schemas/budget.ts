import { z } from 'zod';
import { milliseconds, numeric, positiveInteger, section } from '../parse/fields.js';

export const budgetSchema = section({
  tokens: positiveInteger.optional().describe('Input and output tokens together.'),
  costUsd: numeric(z.number().positive()).optional().describe('Cost in US dollars, as the agent reports it.'),
  wallTimeMs: milliseconds.optional().describe('Time on the clock.'),
}).prefault({});

export type Budget = z.output<typeof budgetSchema>;
