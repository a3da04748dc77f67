import path from 'node:path';
import type { z } from 'zod';
import { BUILT_IN, keysOf, pluginsOf } from '../plugins/index.js';
import { originOf, readDocument, type Format } from './parse/document.js';
import { findContradictions, incompleteJudge } from './lint/contradictions.js';
import { mergeContracts } from './merge-contracts.js';
import { allowOwnKeys } from './parse/own-keys.js';
import { isFile } from './parse/project-paths.js';
import { parseDocument, sourceOf, valueAt } from './parse/validate.js';
import type { Problem } from './parse/problems.js';
import { readText } from './parse/read-text.js';
import { isRecipe, withDefaultFiles, withDefaultRules, type KeysWithDefaults, type HasKey } from './recipe.js';
import { loadPlugins } from './resources/plugins.js';
import { readRecipeTemplates } from './resources/recipe-templates.js';
import { recordingsFolders } from './resources/recordings.js';
import { isScenarioFile, loadScenarios } from './scenarios/index.js';
import { commandsSchema } from './schemas/commands.js';
import { contractSchema } from './schemas/contract.js';
import type { MatrixKeys } from './schemas/matrix.js';
import { smokeSchema } from './schemas/smoke.js';
import { NEWEST_VERSION, ownKeys, specSchema, type SpecFile } from './schemas/spec.js';
import { staticSchema, type StaticRules } from './schemas/static.js';
import { sourceOfKey, testFiles, type Spec, type TextFile } from './spec.js';
import { readTemplate } from './resources/templates.js';
import { loginScripts, sendsLastingSecrets } from './users.js';

export interface LoadedSpec {
  /** With problems, this is only the part that could be read: good for finding more mistakes, never for a run. */
  spec: Spec | undefined;
  problems: Problem[];
  /** Mistakes only where the judge is started. */
  judgeProblems: Problem[];
  warnings: Problem[];
}

/** With `ignored`, the file may have keys of the user's own, which are collected there. */
export function loadFile<Value>(
  file: string,
  format: Format,
  schema: z.ZodType<Value>,
  problems: Problem[],
  ignored?: Problem[],
): Value | undefined {
  const data = readDocument(file, format, problems);
  if (ignored) allowOwnKeys(data, ignored);
  return data && parseDocument(schema, data, problems);
}

/** `given` replaces the content of the file. */
export function loadSpec(specPath: string, given?: object): LoadedSpec {
  const file = path.resolve(specPath);
  const problems: Problem[] = [];
  const warnings: Problem[] = [];
  const read = readKeys(file, problems, given);
  if (!read) return { spec: undefined, problems, judgeProblems: [], warnings };

  const { keys, lines, hasKey, writesSmoke } = read;
  const named = readNamedFiles(keys, problems, warnings);
  const root = path.dirname(path.dirname(file));
  // A task has no recipe, and other tools keep prompts in that folder too.
  const own = !given && isRecipe(keys, file) ? readRecipeTemplates(root, keys.prompts, problems, warnings) : undefined;
  const stated: Spec = {
    ...named,
    file,
    root,
    inputs: [file, ...named.inputs, ...uploadedFiles(named.smoke, root), ...(own?.files ?? [])],
    recipePrompts: own?.templates,
    lines: { ...lines, contract: lines.contract ?? lines.eval, baseline: lines.baseline ?? lines.extend },
    allSkills: keys.schemaVersion >= 3 && !hasKey('skills'),
  };
  const plugins = pluginsOf(stated);
  const pluginCommands = plugins.flatMap((plugin) => plugin.commands?.(stated) ?? []);
  const spec = withDefaultRules({ ...stated, ...(pluginCommands.length > 0 && { pluginCommands }) }, hasKey);
  const namesSmoke = spec.smoke !== undefined || (problems.length > 0 && writesSmoke);
  const all = [
    ...problems,
    ...mismatchedContracts(keys, spec),
    ...findContradictions(spec, namesSmoke),
    ...plugins.flatMap((plugin) => plugin.problems?.(spec) ?? []),
  ];
  return { spec, problems: all, judgeProblems: incompleteJudge(spec, namesSmoke), warnings };
}

function readKeys(
  file: string,
  problems: Problem[],
  given?: object,
): { keys: KeysWithDefaults; lines: Spec['lines']; hasKey: HasKey; writesSmoke: boolean } | undefined {
  const data = given ?? readDocument(file, 'yaml', problems);
  if (data && 'schemaVersion' in data && Number(data.schemaVersion) > NEWEST_VERSION) {
    const message = `"schemaVersion" is ${Number(data.schemaVersion)}, and the newest known is ${NEWEST_VERSION}.`;
    return void problems.push({ ...sourceOf(data, ['schemaVersion']), message, remedy: 'Upgrade vitest-harness.' });
  }
  if (!data) return undefined;
  const root = path.dirname(path.dirname(file));
  const plugins = loadPlugins(data, root, Object.keys({ ...ownKeys(root), ...keysOf(BUILT_IN, 'keys') }), problems);
  const keys = parseDocument(specSchema(root, keysOf(pluginsOf({ plugins }), 'keys')), data, problems);
  if (!keys) return undefined;
  keys.plugins &&= plugins;
  // Parsing has put the keys of `data` into the schema's spelling, and removed the blank ones.
  const hasKey: HasKey = (...names) => valueAt(data, names) !== undefined;
  const writesSmoke = originOf(valueAt(data, ['validators']))?.lines.has('playwright') ?? false;
  const lines = Object.fromEntries(originOf(data)?.lines ?? []);
  return { keys: withDefaultFiles(keys, file, hasKey), lines, hasKey, writesSmoke };
}

/** Scenarios often lie in many files, which are then one contract. */
function byIncrement(files: string[], increments: number): string[][] {
  const isOneContract = files.length > 1 && files.length !== increments && files.every(isScenarioFile);
  return isOneContract ? [files] : files.map((file) => [file]);
}

function mismatchedContracts(keys: SpecFile, spec: Spec): Problem[] {
  const source = sourceOfKey(spec, 'contract');
  if (keys.contract.length > 0 && keys.eval.length > 0)
    return [{ ...source, message: '"contract" and "eval" are two names for one key.', remedy: 'Keep one.' }];
  const [key, files] = keys.eval.length > 0 ? ['eval', keys.eval] : ['contract', keys.contract];
  if ([0, 1, keys.prd.length].includes(byIncrement(files, keys.prd.length).length)) return [];
  const message = `"${key}" lists ${files.length} files, and "prd" ${keys.prd.length}.`;
  return [{ ...source, message, remedy: 'Give one file for each PRD, in the same order, or one for all.' }];
}

function readNamedFiles(
  keys: KeysWithDefaults,
  problems: Problem[],
  warnings: Problem[],
): Omit<Spec, 'file' | 'root' | 'lines' | 'allSkills'> {
  const { prd, validators, prompts, requiredFiles, forbiddenFiles, secretScan, ...rest } = keys;
  const { contract, eval: evals, baseline, extend, ...settings } = rest;
  const load = <Value>(file: string | undefined, format: Format, schema: z.ZodType<Value>): Value | undefined =>
    file === undefined ? undefined : loadFile(file, format, schema, problems, warnings);
  const textFile = (file: string): TextFile => ({ file, text: readText(file, problems) ?? '' });

  const commands = load(validators.commands, 'json', commandsSchema);
  const smoke = load(validators.playwright, 'yaml', smokeSchema);
  const contractFiles = evals.length > 0 ? evals : contract;
  const contracts = byIncrement(contractFiles, prd.length).map(([file = '', ...more]) => {
    const content = isScenarioFile(file)
      ? loadScenarios([file, ...more], problems)
      : load(file, 'json', contractSchema(keysOf(pluginsOf(keys), 'assertionKeys')));
    return content && { file, ...content };
  });
  const forbiddenCommands = [
    ...new Set([...keys.constraints.forbiddenCommands, ...(commands?.forbiddenCommands ?? [])]),
  ];
  const named = [...contractFiles, ...Object.values(validators), ...Object.values(prompts)].filter(
    (file) => file !== undefined,
  );
  return {
    ...settings,
    inputs: [...prd, ...keys.context, ...named, ...testFiles(keys), ...loginScripts(keys), ...(keys.plugins ?? [])],
    prd: prd.map(textFile),
    context: [...new Set(keys.context)].map(textFile),
    contract: mergeContracts(contracts, prd.length, problems),
    baseline: [...extend.baseline.commands, ...baseline.commands],
    prompts: {
      generate: readTemplate('generate', prompts.generate, problems),
      repair: readTemplate('repair', prompts.repair, problems),
      continue: readTemplate('continue', prompts.continue, problems),
      judge: readTemplate('judge', prompts.judge, problems),
    },
    constraints: { ...keys.constraints, forbiddenCommands },
    static: mergeStatic({ requiredFiles, forbiddenFiles, secretScan }, load(validators.static, 'json', staticSchema)),
    commands: commands?.commands ?? [],
    requiresNoSecrets: commands?.requiresNoSecrets ?? false,
    smoke: smoke && sendsLastingSecrets(keys) ? { ...smoke, artifacts: { ...smoke.artifacts, traces: false } } : smoke,
  };
}

function uploadedFiles(smoke: Spec['smoke'], root: string): string[] {
  const named = (smoke?.requests ?? []).flatMap(({ files = {} }) => Object.values(files));
  return named.map((file) => path.resolve(root, file)).filter(isFile);
}

function mergeStatic(
  own: Pick<SpecFile, 'requiredFiles' | 'forbiddenFiles' | 'secretScan'>,
  validator: StaticRules = staticSchema.parse({}),
): StaticRules {
  return {
    jsonAssertions: validator.jsonAssertions,
    textAssertions: validator.textAssertions,
    fileAssertions: {
      required: [...own.requiredFiles, ...validator.fileAssertions.required],
      forbidden: [...own.forbiddenFiles, ...validator.fileAssertions.forbidden],
    },
    secretScan: {
      failOnFiles: [...own.secretScan.failOnFiles, ...validator.secretScan.failOnFiles],
      patterns: [...own.secretScan.patterns, ...validator.secretScan.patterns],
    },
  };
}

/** A spec's own test files, recordings and runs, found without reading its other files. */
export function notTheUsersTests(specFile: string): { files: string[]; folders: string[] } {
  const keys = readKeys(specFile, [])?.keys;
  if (!keys) return { files: [], folders: [] };
  const agents = [keys.generator, keys.escalation.generator, ...Object.values(keys.matrix.agents)];
  const turns = agents.flatMap((agent) => (agent?.provider === 'replay' ? agent.turns : []));
  const recordings = recordingsFolders({ ...keys, file: specFile, root: path.dirname(path.dirname(specFile)) });
  return { files: testFiles(keys), folders: [...turns, ...recordings, keys.runs] };
}

/** What it takes to name a spec's trials, found without reading its other files. */
export function trialKeysOf(specFile: string): (MatrixKeys & Pick<Spec, 'runs'>) | undefined {
  return readKeys(specFile, [])?.keys;
}
