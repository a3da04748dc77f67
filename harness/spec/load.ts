import path from 'node:path';
import type { z } from 'zod';
import { originOf, readDocument } from './document.js';
import { findContradictions } from './contradictions.js';
import { parseDocument, sourceOf } from './parse.js';
import type { Problem } from './problems.js';
import { readText } from './read-text.js';
import { recordingsFolder } from './recordings.js';
import { commandsSchema } from './schemas/commands.js';
import { contractSchema } from './schemas/contract.js';
import { smokeSchema } from './schemas/smoke.js';
import { specSchema, type SpecFile } from './schemas/spec.js';
import { staticSchema, type StaticRules } from './schemas/static.js';
import { testFiles, type Spec, type TextFile } from './spec.js';
import { readTemplate } from './templates.js';

export interface LoadedSpec {
  /** With problems, this is only the part that could be read: good for finding more mistakes, never for a run. */
  spec: Spec | undefined;
  problems: Problem[];
}

export function loadFile<Value>(
  file: string,
  format: 'yaml' | 'json',
  schema: z.ZodType<Value>,
  problems: Problem[],
): Value | undefined {
  const data = readDocument(file, format, problems);
  return data && parseDocument(schema, data, problems);
}

export function loadSpec(specPath: string): LoadedSpec {
  const file = path.resolve(specPath);
  const root = path.dirname(path.dirname(file));
  const problems: Problem[] = [];
  const data = readDocument(file, 'yaml', problems);
  if (data && 'schemaVersion' in data && Number(data.schemaVersion) > 1) {
    const message = `Recipes with "schemaVersion" ${Number(data.schemaVersion)} are not supported yet.`;
    problems.push({ ...sourceOf(data, ['schemaVersion']), message, remedy: 'Use a version 1 spec, with a "seed".' });
    return { spec: undefined, problems };
  }
  const keys = data && parseDocument(specSchema(root), data, problems);
  if (!keys) return { spec: undefined, problems };

  const lines = Object.fromEntries(originOf(data)?.lines ?? []);
  const spec = { file, root, lines, ...readNamedFiles(keys, problems), name: keys.name ?? path.parse(file).name };
  spec.inputs.unshift(file);
  return { spec, problems: [...problems, ...findContradictions(spec)] };
}

function readNamedFiles(keys: SpecFile, problems: Problem[]): Omit<Spec, 'file' | 'root' | 'lines' | 'name'> {
  const { prd, contract, validators, prompts, requiredFiles, forbiddenFiles, secretScan, ...settings } = keys;
  const load = <Value>(
    file: string | undefined,
    format: 'yaml' | 'json',
    schema: z.ZodType<Value>,
  ): Value | undefined => (file === undefined ? undefined : loadFile(file, format, schema, problems));
  const textFile = (file: string): TextFile => ({ file, text: readText(file, problems) ?? '' });

  const commands = load(validators.commands, 'json', commandsSchema);
  const assertions = load(contract, 'json', contractSchema);
  const forbiddenCommands = [
    ...new Set([...keys.constraints.forbiddenCommands, ...(commands?.forbiddenCommands ?? [])]),
  ];
  const named = [contract, ...Object.values(validators), ...Object.values(prompts)].filter(
    (file) => file !== undefined,
  );
  return {
    ...settings,
    inputs: [...prd, ...named, ...testFiles(keys)],
    prd: prd.map(textFile),
    contract: contract && assertions ? { file: contract, ...assertions } : undefined,
    prompts: {
      generate: readTemplate('generate', prompts.generate, problems),
      repair: readTemplate('repair', prompts.repair, problems),
      judge: readTemplate('judge', prompts.judge, problems),
    },
    constraints: { ...keys.constraints, forbiddenCommands },
    static: mergeStatic({ requiredFiles, forbiddenFiles, secretScan }, load(validators.static, 'json', staticSchema)),
    commands: commands?.commands ?? [],
    requiresNoSecrets: commands?.requiresNoSecrets ?? false,
    smoke: load(validators.playwright, 'yaml', smokeSchema),
  };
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

/** A spec's own test files and recordings, found without reading its other files. */
export function notTheUsersTests(specFile: string): { files: string[]; folders: string[] } {
  const root = path.dirname(path.dirname(specFile));
  const keys = loadFile(specFile, 'yaml', specSchema(root), []);
  if (!keys) return { files: [], folders: [] };
  const turns = keys.generator.provider === 'replay' ? [keys.generator.turns] : [];
  const recordings = recordingsFolder({ ...keys, root, name: keys.name ?? path.parse(specFile).name });
  return { files: testFiles(keys), folders: [...turns, recordings] };
}
