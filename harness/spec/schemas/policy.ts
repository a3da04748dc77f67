import { z } from 'zod';
import { flag, list, OTHER_FORMS, positiveInteger, section, workspacePath } from '../parse/fields.js';
import { agentSchema, type AgentConfig } from './agent.js';

export const EVERY_FILE = '**';

const testsThatMayChange = z
  .preprocess((raw) => {
    const isOn = flag.safeParse(raw).data;
    return isOn === undefined ? raw : isOn ? [EVERY_FILE] : [];
  }, list(workspacePath))
  .register(OTHER_FORMS, { types: ['boolean'] })
  .optional();

/** The spec's keys that control the loop. */
export interface PolicyKeys {
  rollback: boolean;
  retryFailures: boolean;
  checkDuringTurn?: boolean;
  humanGate: boolean;
  requireProof?: boolean;
  allowTestChanges?: string[];
  escalation: { after?: number; stop: boolean; generator?: AgentConfig };
}

export function policyKeys(root: string): { [Key in keyof Required<PolicyKeys>]: z.ZodType<PolicyKeys[Key]> } {
  return {
    rollback: flag.default(false).describe('Undoes an attempt after which fewer checks pass.'),
    retryFailures: flag
      .default(true)
      .describe('Runs a failed command, test file or route once more before a repair is paid for.'),
    checkDuringTurn: flag.optional().describe('With false, the agent cannot run the checks before it stops.'),
    humanGate: flag.default(false).describe('A run that passes waits for "harness approve".'),
    requireProof: flag
      .optional()
      .describe('A change that no check proves is sent back for a test that fails without it. Off unless set.'),
    allowTestChanges: testsThatMayChange.describe(
      'The original tests that the agent may change with no approval, as paths or globs. true allows all.',
    ),
    escalation: section({
      after: positiveInteger.optional().describe('After how many in a row. It is 2 if "stop" or "generator" is set.'),
      stop: flag.default(false).describe('Stops the run with exit 4.'),
      generator: agentSchema(root).optional().describe('A stronger agent, which has the rest of the budget.'),
    })
      .prefault({})
      .describe('What happens when attempts make no progress.'),
  };
}
