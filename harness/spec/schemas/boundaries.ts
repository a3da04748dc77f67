import type { z } from 'zod';
import { entry, list, mistake, regularExpression, text, workspacePath } from '../fields.js';
import { hiddenKeys } from '../hidden.js';

export const RISKS = ['low', 'medium', 'high', 'critical'] as const;
export type Risk = (typeof RISKS)[number];

export const reviewSchema = entry({
  name: text,
  paths: list(workspacePath),
  mustContain: list(regularExpression),
  mustNotContain: list(regularExpression),
  order: list(regularExpression),
  ...hiddenKeys,
}).transform((review, context) => {
  if (review.order.length === 1)
    return mistake(context, 'has only one pattern', 'List two or more, the earliest first.', 'order');
  if (review.mustContain.length + review.mustNotContain.length + review.order.length > 0) return review;
  return mistake(context, 'checks nothing', 'Give it "mustContain", "mustNotContain" or "order".');
});

export type Review = z.output<typeof reviewSchema>;
