import path from 'node:path';
import { textFile, under, type Tree } from './files.js';
import type { Inputs } from './inputs.js';
import type { Hcp } from './schema.js';
import type { ReportProblem } from './toml.js';
import { refusePrivateFiles } from './workspace.js';

const SKILL_FILE = 'SKILL.md';

/** The prompts and instructions, under the names that Pi reads from its agent folder. */
export function instructionFiles({ resources }: Hcp, inputs: Inputs, report: ReportProblem): Tree {
  const { system_prompt: prompt, system_prompt_path: promptPath } = resources;
  const read = (name: 'append_system_prompt_paths' | 'agents_files' | 'context_files'): (string | undefined)[] =>
    resources[name].map(([index, file]) => inputs.text(['resources', name, index], file));
  if (prompt && promptPath) {
    report(['resources', 'system_prompt_path'], 'is set together with "system_prompt"', 'Keep one of the two.');
  }
  const texts = {
    'SYSTEM.md': promptPath ? inputs.text(['resources', 'system_prompt_path'], promptPath) : prompt,
    'APPEND_SYSTEM.md': read('append_system_prompt_paths').join('\n\n'),
    'AGENTS.md': [...read('agents_files'), ...read('context_files')].join('\n\n'),
  };
  return new Map(Object.entries(texts).flatMap(([file, text]) => (text ? [[file, textFile(text)]] : [])));
}

/** Skills are copied, since the sandbox may hide where they came from. */
export function skillFiles({ skills }: Hcp, inputs: Inputs, hidden: string[], report: ReportProblem): Tree {
  const copies = (skills.enabled ? skills.paths : []).flatMap(([index, source]) => {
    const key = ['skills', 'paths', index];
    const folder = path.basename(source) === SKILL_FILE ? path.dirname(source) : source;
    const tree = inputs.tree(key, folder);
    if (!tree) return [];
    if (![...tree.keys()].some((file) => path.basename(file) === SKILL_FILE)) {
      report(key, `holds no ${SKILL_FILE}`, "Name a skill's folder, or a folder of such folders.");
    }
    refusePrivateFiles(key, tree, hidden, report);
    return [...under(path.join('skills', String(index), path.basename(inputs.resolve(folder))), tree)];
  });
  return new Map(copies);
}
