import path from 'node:path';
import type { Source } from '../model/check.js';
import { RECIPE_FOLDER } from '../model/workspace-layout.js';
import { loadSpec, type LoadedSpec } from './load.js';
import type { Problem } from './parse/problems.js';
import { readText } from './parse/read-text.js';
import { defaultSecretScan } from './recipe.js';
import { readManifest } from './resources/manifest.js';
import { commandsSchema } from './schemas/commands.js';
import type { Spec } from './spec.js';

/** What the command line gives in place of a spec, or adds to one. */
export interface Task {
  brief?: string;
  /** Each is a shell line, or `name::line`. */
  commands: string[];
  /** A file of `name::line` lines. */
  plan?: string;
}

interface Stage {
  name: string;
  command: string;
  source: Source;
}

/** No such file exists. Its location makes the task a recipe of the project. */
export function taskSpecPath(project: string): string {
  return path.resolve(project, RECIPE_FOLDER, 'task');
}

export function loadWithTask(specPath: string, task: Task | undefined): LoadedSpec {
  const loaded = loadSpec(specPath, task?.brief === undefined ? undefined : {});
  const { spec, problems } = loaded;
  if (!spec || !task) return loaded;
  const stages = [...(task.plan ? readPlan(task.plan, problems) : []), ...task.commands.map(stageOfFlag)];
  return {
    ...loaded,
    spec: {
      ...(task.brief === undefined ? spec : withSecretScan(spec)),
      prd: task.brief === undefined ? spec.prd : [{ file: spec.file, text: task.brief }],
      commands: [...spec.commands, ...commandsSchema.parse({ commands: stages }).commands],
      inputs: [...(task.brief === undefined ? spec.inputs : []), ...(task.plan ? [task.plan] : [])],
    },
  };
}

function withSecretScan(spec: Spec): Spec {
  const secretScan = defaultSecretScan(spec, readManifest(spec.root).workspaceFolders);
  return { ...spec, static: { ...spec.static, secretScan }, onlyNewSecrets: true };
}

/** Here a name is one word, so that `pytest a.py::test` is a command. */
function stageOfFlag(text: string, index: number): Stage {
  const unnamed = index === 0 ? 'verify' : `verify-${index + 1}`;
  const [, name = unnamed, command = text] = /^\s*([\w.-]+)\s*::\s*(\S.*)$/s.exec(text) ?? [];
  return { name, command, source: { file: path.resolve('--verify-cmd'), line: index + 1 } };
}

function readPlan(file: string, problems: Problem[]): Stage[] {
  const text = readText(file, problems);
  if (text === undefined) return [];
  const remedy = 'Write one stage a line, as in "test::npm test".';
  const lines = text
    .split('\n')
    .map((line, index) => ({ text: line.trim(), source: { file, line: index + 1 } }))
    .filter((line) => !/^(#|$)/.test(line.text));
  if (lines.length === 0) problems.push({ file, line: 1, message: 'The plan has no stage.', remedy });
  return lines.flatMap(({ text: line, source }) => {
    const [name = '', ...rest] = line.split('::');
    const stage = { name: name.trim(), command: rest.join('::').trim(), source };
    if (stage.name && stage.command) return [stage];
    problems.push({ ...source, message: 'This line is not "name::command".', remedy });
    return [];
  });
}
