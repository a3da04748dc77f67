import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { readManifest } from './resources/manifest.js';
import { managerName } from './resources/package-managers.js';
import { pathMatcher } from './parse/path-pattern.js';
import type { AgentConfig } from './schemas/agent.js';
import type { PresetName } from './schemas/presets.js';
import type { SpecFile } from './schemas/spec.js';
import type { SecretScan } from './schemas/static.js';
import { forbiddenBy } from './parse/shell-line.js';
import { ownCommands, type Spec } from './spec.js';
import { RECIPE_FOLDER, RUNS_FOLDER } from '../model/workspace-layout.js';

export const DEFAULT_PRD = 'prd.md';
const PRESET_TIMEOUT_MS = 60 * 60_000;
/** What a recipe gets that has no "generator". */
const RECIPE_MODELS: Partial<Record<PresetName, Pick<AgentConfig, 'model' | 'repairModel'>>> = {
  claude: { model: 'opus', repairModel: 'sonnet' },
  cursor: { model: 'composer-2.5' },
};
const KEY_ASSIGNMENT = {
  name: 'private-key-assignment',
  pattern: '(?:PRIVATE|OPERATOR)_KEY\\s*=\\s*(?:0x)?[\\da-fA-F]{32,}',
};

/** Whether the file itself has a key, as opposed to the schema's default for it. */
export type HasKey = (...keys: string[]) => boolean;

export type KeysWithDefaults = SpecFile & Pick<Spec, 'name' | 'runs' | 'logging'>;

export function isRecipe({ schemaVersion }: SpecFile, file: string): boolean {
  return schemaVersion > 1 || path.basename(path.dirname(file)) === RECIPE_FOLDER;
}

/** Fills in the defaults that depend on a spec's version and location: seed, agent, files and runs folder. */
export function withDefaultFiles(keys: SpecFile, file: string, hasKey: HasKey): KeysWithDefaults {
  const root = path.dirname(path.dirname(file));
  const isProject = !hasKey('seed') && (isRecipe(keys, file) || hasKey('baseline') || hasKey('extend'));
  const runs = path.join(root, isRecipe(keys, file) ? RECIPE_FOLDER : '', RUNS_FOLDER);
  const usual = (name: string, isStated: boolean): string | undefined => {
    const candidate = path.join(root, RECIPE_FOLDER, name);
    return keys.schemaVersion > 1 && !isStated && existsSync(candidate) ? candidate : undefined;
  };
  const prd = usual(DEFAULT_PRD, hasKey('prd'));
  const preset = keys.agent ?? ([undefined, 'cursor', 'claude'] as const)[keys.schemaVersion - 1];
  const models = preset && keys.schemaVersion > 1 && !hasKey('generator') ? RECIPE_MODELS[preset] : undefined;
  return {
    ...keys,
    name:
      keys.name ?? (file === path.join(root, RECIPE_FOLDER, 'spec.yaml') ? path.basename(root) : path.parse(file).name),
    runs,
    seed: isProject ? { from: { kind: 'project', path: root }, preflight: [], excludeFromArtifact: [] } : keys.seed,
    prd: prd ? [prd] : keys.prd,
    generator: { ...withPreset(keys.generator, preset, hasKey('generator', 'timeoutMs')), ...models },
    validator: keys.validator && withPreset(keys.validator, preset, hasKey('validator', 'timeoutMs')),
    planner:
      keys.planner?.enabled === false
        ? undefined
        : keys.planner && withPreset(keys.planner, preset, hasKey('planner', 'timeoutMs')),
    validators: {
      ...keys.validators,
      static: keys.validators.static ?? usual('validators/static.json', hasKey('validators', 'static')),
      commands: keys.validators.commands ?? usual('validators/yarn.json', hasKey('validators', 'commands')),
    },
    logging: {
      jsonl: keys.logging.jsonl ?? path.join(runs, 'harness.log.jsonl'),
      notes: keys.logging.notes ?? path.join(runs, 'harness-notes.md'),
    },
  };
}

function withPreset(config: AgentConfig, preset: PresetName | undefined, hasTimeout: boolean): AgentConfig {
  if (!preset || config.provider !== 'command' || config.command || config.args) return config;
  return { ...config, provider: preset, timeoutMs: hasTimeout ? config.timeoutMs : PRESET_TIMEOUT_MS };
}

/** A recipe's default checks, from version 2 on. None of them contradicts an explicit key. */
export function withDefaultRules(spec: Spec, hasKey: HasKey): Spec {
  if (spec.schemaVersion < 2) return spec;
  const unless = <Item>(keys: string[], items: Item[]): Item[] => (hasKey(...keys) ? [] : items);
  const { constraints, static: rules } = spec;
  const manifest = readManifest(spec.seed?.from.kind === 'project' ? spec.root : undefined);
  const packageManager = constraints.packageManager ?? manifest.packageManager;
  const folders = hasKey('constraints', 'workspaces') ? constraints.workspaces : manifest.workspaceFolders;
  const { failOnFiles: envFiles, patterns: keyPatterns } = defaultSecretScan(spec, folders);
  const otherManagers = ['npm', 'pnpm', 'yarn']
    .filter((name) => packageManager && name !== managerName(packageManager))
    .flatMap((name) => [`${name} install`, `${name} run`])
    .filter((glob) => !ownCommands(spec).some(({ command }) => forbiddenBy(command, [glob])));
  const patterns = rules.secretScan.patterns.some(({ name }) => name === KEY_ASSIGNMENT.name) ? [] : keyPatterns;
  const forbidden = envFiles.map((file) => ({ path: file, hidden: false }));
  return {
    ...spec,
    constraints: {
      ...constraints,
      packageManager,
      workspaces: [...constraints.workspaces, ...unless(['constraints', 'workspaces'], manifest.workspaces)],
      forbiddenCommands: [
        ...new Set([...constraints.forbiddenCommands, ...unless(['constraints', 'forbiddenCommands'], otherManagers)]),
      ],
    },
    static: {
      ...rules,
      fileAssertions: {
        ...rules.fileAssertions,
        forbidden: [...rules.fileAssertions.forbidden, ...unless(['forbiddenFiles'], forbidden)],
      },
      secretScan: {
        failOnFiles: [...rules.secretScan.failOnFiles, ...unless(['secretScan', 'failOnFiles'], envFiles)],
        patterns: [...rules.secretScan.patterns, ...unless(['secretScan', 'patterns'], patterns)],
      },
    },
  };
}

/** `folders` are the project's workspaces. */
export function defaultSecretScan(spec: Spec, folders: string[]): SecretScan {
  const isCarried = pathMatcher(spec.carryFiles);
  return {
    failOnFiles: ['.env', ...folders.map((folder) => `${folder}/.env`)].filter((file) => !isCarried(file)),
    patterns: [{ ...KEY_ASSIGNMENT, allowIn: [], hidden: false, source: { file: spec.file, line: 1 } }],
  };
}

/** Files that look as if the recipe used them. A validator under the wrong name would otherwise go unnoticed. */
export function unusedRecipeFiles(spec: Spec): string[] {
  if (spec.schemaVersion < 2) return [];
  const unused = (name: string, ending: string): string[] => {
    const folder = path.join(spec.root, RECIPE_FOLDER, name);
    return (existsSync(`${folder}/`) ? readdirSync(folder) : [])
      .filter((file) => file.toLowerCase().endsWith(ending) && !spec.inputs.includes(path.join(folder, file)))
      .map((file) => `${RECIPE_FOLDER}/${name}/${file}`);
  };
  const hasBoth = spec.inputs.filter((file) => file.includes(`${RECIPE_FOLDER}/validators/`) && file.endsWith('.json'));
  return [...(hasBoth.length < 2 ? unused('validators', '.json') : []), ...unused('prompts', '.md')];
}
