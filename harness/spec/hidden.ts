import { flag, text } from './fields.js';

/** The keys with which an entry keeps itself from the agent. */
export const hiddenKeys = { hidden: flag.default(false), hint: text.optional() };

export interface Hideable {
  hidden?: boolean;
  /** All that the agent is told when a hidden check fails. */
  hint?: string;
}

export function hiding({ hidden, hint }: Hideable): Hideable {
  return hidden || hint ? { hidden, hint } : {};
}
