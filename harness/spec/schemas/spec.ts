import path from 'node:path';
import { z } from 'zod';
import {
  byName,
  choice,
  flag,
  list,
  milliseconds,
  numeric,
  optionalList,
  positiveInteger,
  section,
  shorthand,
  text,
  verbatim,
  workspacePath,
} from '../parse/fields.js';
import { hiddenKeys } from '../parse/hidden.js';
import { projectPath } from '../parse/project-paths.js';
import { agentSchema } from './agent.js';
import { reviewSchema, RISKS } from './boundaries.js';
import { budgetSchema } from './budget.js';
import { setupCommandSchema } from './commands.js';
import { constraintsSchema } from './constraints.js';
import { matrixKeys } from './matrix.js';
import { outputSchema, skillSchema } from './output.js';
import { policyKeys } from './policy.js';
import { PRESETS } from './presets.js';
import { seedSchema } from './seed.js';
import { semanticSchema } from './semantic.js';
import { serviceSchema, variablesSchema } from './services.js';
import { fileRuleSchema, secretScanSchema } from './static.js';
import { actingUser, userSchema } from './users.js';

export const NEWEST_VERSION = 3;

/** The spec file's own keys. Paths into the user's project are absolute. A plugin declares its keys here too. */
export interface SpecFile extends z.output<z.ZodObject<ReturnType<typeof ownKeys>>> {}

export type TestFile = SpecFile['tests']['playwright'][number];

export function specSchema(root: string, pluginKeys: z.ZodRawShape): z.ZodType<SpecFile> {
  return section({ ...ownKeys(root), ...pluginKeys }) as unknown as z.ZodType<SpecFile>;
}

// oxlint-disable-next-line typescript/explicit-function-return-type -- SpecFile is inferred from it.
export function ownKeys(root: string) {
  const file = projectPath(root, 'file');
  const testKeys = { file: file.describe('A test file in your project.'), ...hiddenKeys };
  const output = text.transform((value) => path.resolve(root, value));
  const baseline = section({
    commands: list(setupCommandSchema).describe('If one fails, the run aborts before an agent starts.'),
  }).prefault({});
  return {
    schemaVersion: numeric(z.number().int().min(1).max(NEWEST_VERSION))
      .default(1)
      .describe("The version of hedera-harness's format. From 2 on, the spec is a recipe with defaults of its own."),
    name: text.optional().describe("Goes into the run directory's name. With none, it is the file's name."),
    description: verbatim.optional().describe('What this spec is for.'),
    prd: list(file).describe(
      'The brief, in Markdown, which a run needs. The agent finds it in .harness-context/prd.md. Several are increments, built in order.',
    ),
    contract: list(file).describe(
      "The contract's file, or one for each PRD, or any number of files of scenarios. The agent finds it beside the brief.",
    ),
    eval: list(file).describe('Another name for "contract".'),
    seed: seedSchema(root)
      .optional()
      .describe('What the workspace starts from. A run needs it, unless the spec is a recipe.'),
    carryFiles: list(workspacePath).describe('Files, folders or globs that git does not track and the app needs.'),
    services: byName(serviceSchema).optional().describe('What the app needs running, such as a database, by name.'),
    env: variablesSchema
      .optional()
      .describe('Variables for commands, services, the server and the agent. A value may hold {services.NAME.port}.'),
    reset: setupCommandSchema
      .optional()
      .describe(
        "Puts the app's data back, before each tier, retry and assertion. It has the server's {url} and {port}.",
      ),
    sandbox: flag
      .optional()
      .describe(
        "Runs the workspace's code under bubblewrap: commands, services, the server and your Vitest files. The agent has a key of its own.",
      ),
    users: byName(userSchema(root)).optional().describe('The accounts that the checks use, by name.'),
    agent: choice(PRESETS).optional().describe('The preset for a generator or validator that names no program.'),
    generator: agentSchema(root).prefault({}).describe('The agent that builds.'),
    validator: agentSchema(root)
      .optional()
      .describe('The agent that judges the contract. With none, there is no Tier 3.'),
    planner: agentSchema(root)
      .optional()
      .describe('The agent that, once the checks pass, writes assertions for what the change could have broken.'),
    semantic: semanticSchema(root).describe("Tier 3's settings."),
    skills: list(text).describe(
      'Skills for the agent: names in a skills index, or paths that start with ./ or ../. A version 3 recipe gets all the product skills of its index unless this is [].',
    ),
    constraints: constraintsSchema.describe('Rules that the agent is told, and that Tier 0 checks.'),
    templateMetadata: section({
      name: text.optional().describe("The template's name."),
      frontend: text.optional().describe('Its front end, such as nextjs-app.'),
      solidityFramework: text.optional().describe('Its Solidity framework, or none.'),
    })
      .prefault({})
      .describe('Told to the agent.'),
    validators: section({
      static: file.optional().describe('The static validator, in JSON: Tier 0.'),
      commands: file.optional().describe('The commands validator, in JSON: Tier 1.'),
      playwright: file.optional().describe('The smoke file, in YAML: Tier 2.'),
    })
      .prefault({})
      .describe('The files for Tiers 0-2.'),
    tests: section({
      vitest: list(shorthand('file', section(testKeys))).describe(
        "Vitest files. They import the app's code from @workspace/.",
      ),
      playwright: list(shorthand('file', section({ ...testKeys, as: actingUser }))).describe(
        "Playwright files, run against the smoke file's server.",
      ),
      timeoutMs: milliseconds.default(10 * 60_000).describe('The limit for each of the two runners.'),
    })
      .prefault({})
      .describe('Your own test files, which stay outside the workspace.'),
    prompts: section({
      generate: file.optional().describe('For the first turn.'),
      repair: file.optional().describe('For a repair.'),
      continue: file.optional().describe('For the turn that opens a continued cycle.'),
      judge: file.optional().describe('For the judge.'),
    })
      .prefault({})
      .describe('Your own prompt templates.'),
    requiredFiles: list(fileRuleSchema).describe('Each must exist.'),
    forbiddenFiles: list(fileRuleSchema).describe('None may be on disk, ignored or not.'),
    protectedPaths: list(workspacePath).describe(
      'What the agent must not change: files, folders, globs, or FILE.json#PATH for one key.',
    ),
    allowedPaths: list(workspacePath).describe('Files, folders or globs. A change to anything else fails.'),
    risk: choice(RISKS).optional().describe('Told to the agent, and shown in the handoff.'),
    context: list(file).describe('Files of your project that the agent must read.'),
    definitionOfDone: list(text).describe('Told to the agent. Nothing checks it.'),
    review: list(reviewSchema).describe("Patterns that the agent's change must or must not have."),
    output: outputSchema.optional().describe('Limits on the result, as the test output-policy.'),
    skill: skillSchema.optional().describe('Checks the result as an Agent Skill. true takes every default.'),
    budget: budgetSchema.describe('Caps for each cycle. At one, the agent is stopped and its work is checked.'),
    ...policyKeys(root),
    ...matrixKeys(root),
    secretScan: secretScanSchema.describe('Secrets that must not ship.'),
    plugins: optionalList(file).describe('Modules that add tiers and keys of their own.'),
    baseline: baseline.describe('What must pass on an existing project before it is changed.'),
    extend: section({ baseline: baseline.describe('What must pass on an existing project before it is changed.') })
      .prefault({})
      .describe("Version 1's place for the baseline."),
    maxAttempts: positiveInteger.default(3).describe('The first turn and its repairs.'),
    logging: section({
      jsonl: output.optional().describe('A line of JSON for each event, if not in runs/harness.log.jsonl.'),
      notes: output.optional().describe('A note for each run, if not in runs/harness-notes.md.'),
    })
      .prefault({})
      .describe('The two logs that all runs append to.'),
  };
}
