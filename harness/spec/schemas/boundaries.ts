import type { z } from 'zod';
import { entry, list, mistake, regularExpression, text, workspacePath } from '../parse/fields.js';
import { hiddenKeys } from '../parse/hidden.js';

export const RISKS = ['low', 'medium', 'high', 'critical'] as const;

export const reviewSchema = entry({
  name: text.describe('Names the test review:NAME.'),
  paths: list(workspacePath).describe('Narrows the review to these files, folders or globs.'),
  mustContain: list(regularExpression).describe('Regular expressions that must each match an added line.'),
  mustNotContain: list(regularExpression).describe('Regular expressions that no added line may match.'),
  order: list(regularExpression).describe('Regular expressions that must match a changed file in this order.'),
  ...hiddenKeys,
}).transform((review, context) => {
  if (review.order.length === 1)
    return mistake(context, 'has only one pattern', 'List two or more, the earliest first.', 'order');
  if (review.mustContain.length + review.mustNotContain.length + review.order.length > 0) return review;
  return mistake(context, 'checks nothing', 'Give it "mustContain", "mustNotContain" or "order".');
});

export type Review = z.output<typeof reviewSchema>;
