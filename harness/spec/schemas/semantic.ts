import path from 'node:path';
import type { z } from 'zod';
import { choice, flag, list, section, text } from '../parse/fields.js';
import { setupCommandSchema, type SetupCommand } from './commands.js';

export const SEVERITIES = ['critical', 'major', 'minor'] as const;
export type Severity = (typeof SEVERITIES)[number];

const OTHER_SCALE = ['high', 'medium', 'low'] as const;

/** Each word of the other scale stands for ours of the same rank. */
export const severity = choice([...SEVERITIES, ...OTHER_SCALE]).transform(
  (word) => SEVERITIES[(OTHER_SCALE as readonly string[]).indexOf(word)] ?? (word as Severity),
);

/** Tier 3's own settings. */
export interface Semantic {
  failOn: Severity[];
  reset?: SetupCommand;
  recordings?: string;
  requireEvidence?: boolean;
}

export function semanticSchema(root: string): z.ZodType<Semantic> {
  return section({
    // With no severity that blocks, the tier could not fail.
    failOn: list(severity)
      .transform((severities) => (severities.length > 0 ? severities : [...SEVERITIES]))
      .describe('The severities that block; all three unless stated. A failure of another is advisory.'),
    reset: setupCommandSchema.optional().describe('As "reset", for Tier 3 alone.'),
    recordings: text
      .transform((folder) => path.resolve(root, folder))
      .optional()
      .describe("The folder of the judge's recordings, if not recordings/NAME."),
    requireEvidence: flag
      .optional()
      .describe(
        'A pass that a judge only prints waits for approval. false accepts it, and true refuses any printed verdict.',
      ),
  }).prefault({});
}
