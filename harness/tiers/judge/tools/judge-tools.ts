import { z } from 'zod';
import type { AppUnderTest } from '../app-under-test.js';
import type { AssertionSession } from '../session/assertion-session.js';
import { findingShape, type FindingClaim } from '../session/findings.js';
import type { Notebook } from '../session/notebook.js';
import type { Claim } from '../session/verdict-rules.js';
import { pluginTools } from './server-tools.js';
import { listSchema, type StepList } from './step-list.js';
import { sessionTool, tool, type Tool, type ToolResult } from './tool.js';

const id = z.string().describe("The assertion's id");
const words = z.string().trim().min(1);
const verdict = {
  id,
  passed: z.boolean(),
  evidence: words.describe('What you did and saw'),
  noControl: z.string().trim().max(1000).optional().describe('Why a refused request can succeed for nobody here'),
  layout: z
    .string()
    .max(2000)
    .optional()
    .describe('For later judges: addresses and locators that you have just learnt'),
};
const reason = words.describe('What a person would need in order to check it');

/** What the tools act on. */
interface Grading {
  app: AppUnderTest;
  notebook: Notebook;
  stepTools: Tool[];
  start(id: string, steps?: StepList): Promise<ToolResult>;
  runList(steps: StepList, session: AssertionSession): Promise<ToolResult>;
  giveVerdict(claim: Claim, session: AssertionSession): Promise<ToolResult>;
  reportFinding(claim: FindingClaim, steps?: StepList): Promise<ToolResult>;
  review(): Promise<ToolResult>;
}

/** The tools that a judge is offered. */
export function judgeTools(judge: Grading): Tool[] {
  const steps = listSchema(judge.stepTools);
  const sameSteps = steps.optional().describe('As for run_steps');
  return [
    tool(
      'start_assertion',
      'Start on an assertion in a fresh browser, and run its first steps, or all. It also starts one over, or reopens your verdict.',
      { id, steps: sameSteps },
      (args) => judge.start(args.id, args.steps),
    ),
    sessionTool(
      'run_steps',
      'Run actions and verifications in order, up to the first that fails. It answers with what changed, and gives no verdict. The prompt lists the steps.',
      { steps },
      (args, session) => judge.runList(args.steps, session),
    ),
    sessionTool(
      'give_verdict',
      'End the current assertion with your verdict.',
      verdict,
      ({ layout, ...claim }, session) => {
        if (layout && !judge.notebook.layout.includes(layout)) judge.notebook.layout.push(layout);
        return judge.giveVerdict(claim, session);
      },
    ),
    sessionTool(
      'cannot_verify',
      'End the current assertion because your tools cannot check it. This stops the run, for a person to decide.',
      { id, reason },
      (args, session) =>
        judge.giveVerdict({ id: args.id, passed: false, evidence: args.reason, cannotVerify: true }, session),
    ),
    tool(
      'report_finding',
      'After a verdict, report a defect that no assertion states. Its steps run in a fresh browser. With "quote" or "crash" it needs them, and fails the run.',
      { ...findingShape, steps: sameSteps },
      (args) => judge.reportFinding(args, args.steps),
    ),
    tool('await_review', 'Wait while the harness tries your passes, if it has asked you to.', {}, () => judge.review()),
    ...pluginTools(judge.app.context),
  ];
}
