import { flag, text } from './fields.js';

/** The keys that hide an entry from the agent. */
export const hiddenKeys = {
  hidden: flag.default(false).describe('Keeps this check out of every prompt. Your own reports show it.'),
  hint: text
    .optional()
    .describe('What the agent is told when the check fails. Of a hidden check, it is told nothing else.'),
};
