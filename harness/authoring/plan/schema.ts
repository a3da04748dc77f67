// What a planner hands in.
import { z } from 'zod';
import { plannedAssertion } from '../../loop/planner/assertion.js';

export const MAX_ASSERTIONS = 25;
export const MAX_JOURNEYS = 12;

const loginSchema = z.object({
  path: z.string(),
  fill: z.record(z.string(), z.string()).describe('Each field, by its label, and its value.'),
  click: z.string().optional().describe('The name of the button.'),
});

/** It holds no command: a `reset` that nobody has read could delete real data. */
const usersSchema = z.object({
  users: z
    .record(z.string(), z.object({ login: loginSchema }))
    .default({})
    .describe('Further accounts, by name.'),
});

const quotingAssertion = plannedAssertion
  .extend({ quote: z.string().optional(), assumption: z.boolean().optional() })
  .refine(
    ({ quote, assumption }) => Boolean(quote) !== Boolean(assumption),
    'Give either "quote" or "assumption": true.',
  );

export const briefPlanSchema = usersSchema.extend({
  assertions: z.array(quotingAssertion).min(1).max(MAX_ASSERTIONS),
  routes: z
    .array(z.object({ path: z.string(), as: z.string().optional() }))
    .default([])
    .describe('New pages that must load.'),
});

export const journeysPlanSchema = usersSchema.extend({
  assertions: z.array(plannedAssertion).min(1).max(MAX_JOURNEYS),
});

export type PlannedUsers = z.output<typeof usersSchema>;
export type BriefPlan = z.output<typeof briefPlanSchema>;
