import { z } from 'zod';
import { outcomeSchema } from './outcome-schema.js';
import { reportPartSchema } from './report-part.js';

/** The two shapes that hedera-harness's `report.json` has beside its findings. */
const commandResultSchema = z.object({
  name: z.string(),
  command: z.string(),
  args: z.array(z.string()),
  exitCode: z.number().nullable(),
  signal: z.string().nullable(),
  timedOut: z.boolean(),
  durationMs: z.number(),
  /** The lines worth reading, of both streams in their order. */
  stdout: z.string(),
  stderr: z.string(),
  skipped: z.boolean(),
  log: z.string().optional(),
});

export const routeResultSchema = z.object({
  name: z.string(),
  path: z.string(),
  user: z.string().optional(),
  picture: z.string().optional(),
  statusCode: z.number().nullable(),
  /** Each address on the way, if the route did not stay on its own. */
  redirects: z.array(z.string()).optional(),
  rendered: z.boolean(),
  consoleErrors: z.array(z.string()),
  forbiddenTextFound: z.array(z.string()),
  durationMs: z.number(),
});

const playwrightGateSchema = z.object({
  passed: z.boolean(),
  configPath: z.string(),
  serverUrl: z.string(),
  serverCommand: z.string(),
  routes: z.array(routeResultSchema),
  durationMs: z.number(),
});

const verificationSchema = z.object({ code: z.string(), held: z.boolean(), observed: z.string().optional() });

/** A step of the judge or of a replay, as a reviewer reads it. */
export const shownStepSchema = z.object({
  /** In plain words, with no subject: `clicked the button "Send"`. */
  text: z.string(),
  user: z.string().optional(),
  held: z.boolean(),
  observed: z.string().optional(),
  /** Where the page was afterwards. */
  address: z.string().optional(),
  picture: z.string().optional(),
});

/** A defect that the judge saw, and that no assertion states. */
const findingSchema = z.object({
  summary: z.string(),
  /** The line of the brief that it contradicts. */
  quote: z.string().optional(),
  /** It is a crash or has a quote, so it fails the run. */
  blocks: z.boolean(),
  observed: z.string().optional(),
  steps: z.array(shownStepSchema),
});

/** The judge's tool calls, the bytes of their arguments and of their answers' text, and the pictures in those. */
const effortSchema = z.object({ calls: z.number(), bytes: z.number(), pictures: z.number() });

const assertionResultSchema = z.object({
  id: z.string(),
  by: z.enum(['judge', 'replay']),
  passed: z.boolean(),
  /** The judge has no means to check it, which is neither a pass nor the app's fault. `evidence` has the reason. */
  cannotVerify: z.boolean().optional(),
  /** A pass that, apart from logging in and navigating, did nothing in the app. */
  onlyLooked: z.boolean().optional(),
  /** What the verdict rests on. */
  basis: z.enum(['verified', 'screenshot', 'unverified']),
  evidence: z.string(),
  verifications: z.array(verificationSchema),
  steps: z.array(shownStepSchema).optional(),
  /** The judge's failure as a recording of `length` steps, the last of which failed with `observed`. */
  reproduction: z.object({ code: z.string(), length: z.number(), observed: z.string() }).optional(),
  /** Those that failed before the judge started the assertion over. */
  abandoned: z.array(verificationSchema).optional(),
  /** The verdicts that the judge gave before this one, and took back. */
  reopened: z.array(z.object({ passed: z.boolean(), evidence: z.string() })).optional(),
  /** The judge's reason why a request that it saw refused can succeed for nobody. */
  noControl: z.string().optional(),
  findings: z.array(findingSchema).optional(),
  /** Its statement held, and it fails for a finding alone. */
  failsByFinding: z.boolean().optional(),
  /** The agent's reason against an earlier failure. It is upheld if a fresh judge passed what still failed those steps. */
  dispute: z.object({ reason: z.string(), upheld: z.boolean() }).optional(),
  effort: effortSchema.optional(),
  screenshot: z.string().optional(),
  /** Of a failure. Only its outcome stores them. */
  diagnostics: z.record(z.string(), z.string()).optional(),
  startedAt: z.string(),
  endedAt: z.string(),
  /** Why its recording failed, if that is why the judge was called. */
  replayFailure: z.string().optional(),
  recording: z
    .object({
      state: z.enum(['kept', 'replaced', 'not-kept']),
      file: z.string(),
      reason: z.string().optional(),
      diff: z.string().optional(),
    })
    .optional(),
});

const semanticResultSchema = z.object({
  serverUrl: z.string(),
  durationMs: z.number(),
  judgeCalls: z.number(),
  assertions: z.array(assertionResultSchema),
});

/** A check that shows that the work was done. Only stored runs have the basis `contract-assertion`. */
const proofSchema = z.object({
  id: z.string(),
  basis: z.enum([
    'fails-on-starting-tree',
    'new-tests-fail-on-original-code',
    'paid-transaction',
    'contract-assertion',
  ]),
});

/** A change to the original tests without which they fail, and the agent's reason for it. */
const testChangeSchema = z.object({ files: z.array(z.string()), reason: z.string(), diff: z.string() });

const changedFileSchema = z.object({
  path: z.string(),
  kind: z.enum(['added', 'changed', 'deleted']),
  /** Lines. */
  added: z.number(),
  removed: z.number(),
  topic: z.enum(['migration', 'dependencies']).optional(),
  /** Of a `package.json`, as in "adds zod ^4.0.0". */
  packages: z.array(z.string()).optional(),
});

/** Of the changed source files. */
const coverageSchema = z.object({
  /** The changed lines that no check ran. */
  notRun: z.array(z.object({ file: z.string(), lines: z.array(z.number()) })),
  /** Files that cannot be measured. */
  unknown: z.array(z.string()),
  /** Built scripts with no source map, in which a file of `notRun` may have run. */
  untraced: z.array(z.string()),
});

/** All that one validation found. */
export const validationSchema = z.object({
  outcomes: z.array(outcomeSchema),
  commandResults: z.array(commandResultSchema),
  playwrightGate: playwrightGateSchema.optional(),
  semantic: semanticResultSchema.optional(),
  /** By the plugin's name. */
  parts: z.record(z.string(), reportPartSchema).optional(),
  /** Empty if there is none. Absent if none was looked for. */
  proof: z.array(proofSchema).optional(),
  /** What no check has looked at, and why. */
  notChecked: z.array(z.string()).optional(),
  coverage: coverageSchema.optional(),
  /** The changed source files, if no check noticed that they were broken. */
  unnoticed: z.array(z.string()).optional(),
  testChange: testChangeSchema.optional(),
  /** How the checked commit differs from the seed. */
  changes: z.array(changedFileSchema).optional(),
  /** The routes on the starting tree. */
  picturesBefore: z.array(routeResultSchema.pick({ name: true, picture: true })).optional(),
});

export type ChangedFile = z.output<typeof changedFileSchema>;
export type Coverage = z.output<typeof coverageSchema>;
export type Proof = z.output<typeof proofSchema>;
export type TestChange = z.output<typeof testChangeSchema>;
export type CommandResult = z.output<typeof commandResultSchema>;
export type RouteResult = z.output<typeof routeResultSchema>;
export type PlaywrightGate = z.output<typeof playwrightGateSchema>;
export type Validation = z.output<typeof validationSchema>;
export type Verification = z.output<typeof verificationSchema>;
export type ShownStep = z.output<typeof shownStepSchema>;
export type Finding = z.output<typeof findingSchema>;
export type Effort = z.output<typeof effortSchema>;
export type Reproduction = NonNullable<AssertionResult['reproduction']>;
export type AssertionResult = z.output<typeof assertionResultSchema>;
export type SemanticResult = z.output<typeof semanticResultSchema>;

/** Why a person is needed, if something could not be verified. */
export function describeUnverifiable({ semantic, outcomes }: Validation): string | undefined {
  const excused = outcomes.find(({ status, cannotVerify }) => status === 'fail' && cannotVerify);
  if (excused)
    return `The harness cannot verify ${excused.id}: ${excused.cannotVerify}\nCheck it against the real service, or do without that.`;
  const lines = (semantic?.assertions ?? []).flatMap(({ id, cannotVerify, evidence }) =>
    cannotVerify ? [`The judge cannot verify ${id}: ${evidence}`] : [],
  );
  const remedy = 'Give the spec the user or service that this needs, reword the assertion, or check it another way.';
  return lines.length > 0 ? [...lines, remedy].join('\n') : undefined;
}
