import type { Source } from '../model/check.js';
import { fillShellLine } from '../system/text.js';
import type { RecipeTemplates } from './resources/recipe-templates.js';
import type { TemplateName } from './resources/templates.js';
import type { Command, SetupCommand } from './schemas/commands.js';
import type { Contract } from './schemas/contract.js';
import type { Smoke } from './schemas/smoke.js';
import type { SpecFile } from './schemas/spec.js';
import type { StaticRules } from './schemas/static.js';

export interface TextFile {
  file: string;
  text: string;
}

type Resolved =
  | 'prd'
  | 'context'
  | 'contract'
  | 'eval'
  | 'baseline'
  | 'extend'
  | 'validators'
  | 'prompts'
  | 'requiredFiles'
  | 'forbiddenFiles'
  | 'secretScan';

/** A spec with all the files that it names, read once. It is plain data, so it can cross to the loop's process. */
export interface Spec extends Omit<SpecFile, Resolved> {
  name: string;
  file: string;
  /** The parent of the spec's folder. */
  root: string;
  /** The folder that holds the run directories. */
  runs: string;
  logging: Required<SpecFile['logging']>;
  /** Every file that was read. */
  inputs: string[];
  /** The line of each top-level key that the spec file has. */
  lines: Partial<Record<keyof SpecFile, number>>;
  /** The increments, in order. */
  prd: TextFile[];
  /** What the agent must read first. */
  context: TextFile[];
  /** The assertions of all increments. `file` is the first of the contract's files. */
  contract?: Contract & { file: string };
  /** What must pass on the seed before an agent starts. */
  baseline: SetupCommand[];
  /** Whether the agent gets every product skill of the skills repository. */
  allSkills: boolean;
  prompts: Record<TemplateName, string>;
  /** Those of `.harness/prompts/`, which are in hedera-harness's syntax. */
  recipePrompts?: RecipeTemplates;
  /** The spec's own file rules together with the static validator's. */
  static: StaticRules;
  /** For a task, whose user cannot list exceptions: the secret scan ignores what the seed already has. */
  onlyNewSecrets?: true;
  commands: Command[];
  pluginCommands?: OwnCommand[];
  requiresNoSecrets: boolean;
  smoke?: Smoke;
}

export interface UserTest extends Source {
  title: string;
}

/** Where the imports of the spec's test files lead. */
export interface TestImports {
  /** For each test file and helper, by specifier: a helper's path, or a path within the workspace. */
  files: Record<string, Record<string, { helper: string } | { app: string }>>;
  /** Every export that they import by name. */
  names: string[];
  /** The folders of the checkout that the workspace replaces. */
  appFolders: string[];
}

/** A spec together with the tests that its test files turned out to hold. */
export interface ListedSpec extends Spec {
  userTests: Record<'vitest' | 'playwright', UserTest[]>;
  imports: TestImports;
  /** The digest of each test file, and of each helper that they import. */
  seal: Record<string, string>;
}

export function sourceOfKey(spec: Spec, key: keyof SpecFile): Source {
  return { file: spec.file, line: spec.lines[key] ?? 1 };
}

export interface OwnCommand {
  command: string;
  source: Source;
}

/** Every shell line that the spec itself runs. */
export function ownCommands(spec: Spec): OwnCommand[] {
  const under = (key: keyof SpecFile, commands: SetupCommand[] = []): OwnCommand[] =>
    commands.map(({ command }) => ({ command, source: sourceOfKey(spec, key) }));
  return [
    ...spec.commands,
    ...(spec.smoke ? [spec.smoke.server] : []),
    ...under('seed', spec.seed?.preflight),
    ...under('baseline', spec.baseline),
    ...under('reset', spec.reset && [spec.reset]),
    ...Object.values(spec.services ?? {}).flatMap(({ command, ready, source }) =>
      [command, ready].flatMap((line) => (line ? [{ command: line, source }] : [])),
    ),
    ...(spec.pluginCommands ?? []),
  ];
}

/** Fills in `{root}`. That is done as a line is run, so that no prompt shows the way out of the workspace. */
export function fillRoot(line: string, { root }: Pick<Spec, 'root'>): string {
  return fillShellLine(line, { root });
}

export function withRoot(commands: SetupCommand[], spec: Spec): SetupCommand[] {
  return commands.map((each) => ({ ...each, command: fillRoot(each.command, spec) }));
}

/** What prepares a fresh checkout. A recipe may leave installing to its baseline alone. */
export function cleanRoomSetup(spec: Spec): SetupCommand[] {
  const { seed, baseline, commands } = spec;
  const installs = ({ name }: { name?: string }): boolean => name?.toLowerCase() === 'install';
  return withRoot([...(seed?.preflight ?? []), ...(commands.some(installs) ? [] : baseline.filter(installs))], spec);
}

export function testFiles({ tests }: Pick<Spec, 'tests'>, runner?: 'vitest' | 'playwright'): string[] {
  return (runner ? tests[runner] : [...tests.vitest, ...tests.playwright]).map(({ file }) => file);
}

/** Whether a hidden check uses the app's server, whose output and errors could then give it away. */
export function hasHiddenVisits({ smoke, tests, contract }: Spec): boolean {
  const visits = [smoke?.requests ?? [], smoke?.routes ?? [], tests.playwright, contract?.assertions ?? []];
  return visits.flat().some(({ hidden }) => hidden);
}
