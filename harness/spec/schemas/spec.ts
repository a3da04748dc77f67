import path from 'node:path';
import { z } from 'zod';
import {
  choice,
  list,
  numeric,
  milliseconds,
  mistake,
  positiveInteger,
  section,
  shorthand,
  text,
  verbatim,
  workspacePath,
} from '../fields.js';
import { hiddenKeys, type Hideable } from '../hidden.js';
import { LOCKFILES, managerName } from '../package-managers.js';
import { projectPath } from '../project-paths.js';
import { agentSchema, PRESETS, type AgentConfig, type Preset } from './agent.js';
import { reviewSchema, RISKS, type Review, type Risk } from './boundaries.js';
import { budgetSchema, type Budget } from './budget.js';
import { chainSchema, type ChainValidation } from './chain.js';
import { setupCommandSchema, type SetupCommand } from './commands.js';
import { matrixKeys, type MatrixKeys } from './matrix.js';
import { outputSchema, skillSchema, type OutputPolicy, type SkillRules } from './output.js';
import { policyKeys, type PolicyKeys } from './policy.js';
import { seedSchema, type Seed } from './seed.js';
import { semanticSchema, type Semantic } from './semantic.js';
import { fileRuleSchema, secretScanSchema, type FileRule, type SecretScan } from './static.js';

export const NEWEST_VERSION = 3;

const packageManager = text.transform((value, context) =>
  Object.hasOwn(LOCKFILES, managerName(value))
    ? value
    : mistake(
        context,
        'names a package manager that cannot be checked',
        `Use one of: ${Object.keys(LOCKFILES).join(', ')}.`,
      ),
);

const constraintsSchema = section({
  packageManager: packageManager.optional(),
  workspaces: list(workspacePath),
  forbiddenWorkspaces: list(workspacePath),
  forbiddenCommands: list(text),
}).prefault({});

export type Constraints = z.output<typeof constraintsSchema>;

export type TestFile = Hideable & { file: string };

/** The spec file's own keys. Paths into the user's project are absolute. */
export interface SpecFile extends PolicyKeys, MatrixKeys {
  schemaVersion: number;
  name?: string;
  description?: string;
  prd: string[];
  contract: string[];
  eval: string[];
  seed?: Seed;
  carryFiles: string[];
  agent?: Preset;
  generator: AgentConfig;
  validator?: AgentConfig;
  semantic: Semantic;
  skills: string[];
  constraints: Constraints;
  templateMetadata: { name?: string; frontend?: string; solidityFramework?: string };
  validators: { static?: string; commands?: string; playwright?: string };
  tests: { vitest: TestFile[]; playwright: TestFile[]; timeoutMs: number };
  prompts: { generate?: string; repair?: string; continue?: string; judge?: string };
  requiredFiles: FileRule[];
  forbiddenFiles: FileRule[];
  protectedPaths: string[];
  allowedPaths: string[];
  risk?: Risk;
  context: string[];
  definitionOfDone: string[];
  review: Review[];
  output?: OutputPolicy;
  skill?: SkillRules;
  budget: Budget;
  secretScan: SecretScan;
  chainValidation?: ChainValidation;
  baseline: { commands: SetupCommand[] };
  extend: { baseline: { commands: SetupCommand[] } };
  maxAttempts: number;
  logging: { jsonl?: string; notes?: string };
}

export function specSchema(root: string): z.ZodType<SpecFile> {
  const file = projectPath(root, 'file');
  const testFile = shorthand('file', section({ file, ...hiddenKeys }));
  const output = text.transform((value) => path.resolve(root, value));
  const baseline = section({ commands: list(setupCommandSchema) }).prefault({});
  return section({
    schemaVersion: numeric(z.number().int().min(1).max(NEWEST_VERSION)).default(1),
    name: text.optional(),
    description: verbatim.optional(),
    prd: list(file),
    contract: list(file),
    eval: list(file),
    seed: seedSchema(root).optional(),
    carryFiles: list(workspacePath),
    agent: choice(PRESETS).optional(),
    generator: agentSchema(root).prefault({}),
    validator: agentSchema(root).optional(),
    semantic: semanticSchema(root),
    skills: list(text),
    constraints: constraintsSchema,
    templateMetadata: section({
      name: text.optional(),
      frontend: text.optional(),
      solidityFramework: text.optional(),
    }).prefault({}),
    validators: section({ static: file.optional(), commands: file.optional(), playwright: file.optional() }).prefault(
      {},
    ),
    tests: section({
      vitest: list(testFile),
      playwright: list(testFile),
      timeoutMs: milliseconds.default(10 * 60_000),
    }).prefault({}),
    prompts: section({
      generate: file.optional(),
      repair: file.optional(),
      continue: file.optional(),
      judge: file.optional(),
    }).prefault({}),
    requiredFiles: list(fileRuleSchema),
    forbiddenFiles: list(fileRuleSchema),
    protectedPaths: list(workspacePath),
    allowedPaths: list(workspacePath),
    risk: choice(RISKS).optional(),
    context: list(file),
    definitionOfDone: list(text),
    review: list(reviewSchema),
    output: outputSchema.optional(),
    skill: skillSchema.optional(),
    budget: budgetSchema,
    ...policyKeys(root),
    ...matrixKeys(root),
    secretScan: secretScanSchema,
    chainValidation: chainSchema.optional(),
    baseline,
    extend: section({ baseline }).prefault({}),
    maxAttempts: positiveInteger.default(3),
    logging: section({ jsonl: output.optional(), notes: output.optional() }).prefault({}),
  });
}
