import type { z } from 'zod';
import { flag, positiveInteger, section } from '../fields.js';
import { agentSchema, type AgentConfig } from './agent.js';

/** The spec's keys that steer the loop. */
export interface PolicyKeys {
  rollback: boolean;
  retryFailures: boolean;
  humanGate: boolean;
  escalation: { after?: number; stop: boolean; generator?: AgentConfig };
}

export function policyKeys(root: string): { [Key in keyof PolicyKeys]: z.ZodType<PolicyKeys[Key]> } {
  return {
    rollback: flag.default(false),
    retryFailures: flag.default(true),
    humanGate: flag.default(false),
    escalation: section({
      after: positiveInteger.optional(),
      stop: flag.default(false),
      generator: agentSchema(root).optional(),
    }).prefault({}),
  };
}
