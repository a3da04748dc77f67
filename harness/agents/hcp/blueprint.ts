import type { Problem } from '../../spec/parse/problems.js';
import type { Environment } from '../../system/environment.js';
import { readEnvFiles } from './environment.js';
import type { Tree } from './files.js';
import { readHooks } from './hooks.js';
import { Inputs } from './inputs.js';
import { readMcpServers, type McpServer } from './mcp.js';
import { parseTables } from './parse.js';
import type { Hook } from './pi-extension.js';
import { instructionFiles, skillFiles } from './resources.js';
import { hcpSchema, type Hcp } from './schema.js';
import { readSavedSession, type SavedSession } from './session.js';
import { complaints, readToml, type TomlDocument } from './toml.js';
import { privatePaths, stagedFiles } from './workspace.js';

/** An HCP file and all that it points at, read once, so that an agent cannot change its own rules between turns. */
export interface Blueprint {
  document: TomlDocument;
  hcp: Hcp;
  inputs: Inputs;
  envFiles: Environment;
  /** What the sandbox must hide. */
  hidden: string[];
  staged: Tree;
  instructions: Tree;
  skills: Tree;
  mcpServers: McpServer[];
  hooks: Hook[];
  savedSession: SavedSession | undefined;
}

export function readBlueprint(file: string, problems: Problem[]): Blueprint | undefined {
  const document = readToml(file, problems);
  if (!document) return undefined;
  const complain = complaints(file, document, problems);
  if (!('version' in document.data)) complain(['version'], 'is missing', 'Start the file with: version = 1');
  const hcp = parseTables(hcpSchema, document.data, complain);
  if (!hcp) return undefined;
  if ((hcp.version ?? 1) !== 1) complain(['version'], `is ${hcp.version}`, 'Only version 1 is supported.');
  for (const key of ['id', 'base_url'] as const) {
    if (!hcp.model[key] || !hcp.model[`${key}_env`]) continue;
    complain(['model', `${key}_env`], `is set together with "${key}"`, 'Keep one of the two.');
  }

  const inputs = new Inputs(file, hcp, complain, problems);
  const hidden = privatePaths(hcp, inputs);
  return {
    document,
    hcp,
    inputs,
    hidden,
    envFiles: readEnvFiles(hcp, inputs),
    staged: stagedFiles(hcp, inputs, hidden, complain),
    instructions: instructionFiles(hcp, inputs, complain),
    skills: skillFiles(hcp, inputs, hidden, complain),
    mcpServers: readMcpServers(hcp, inputs, complain),
    hooks: readHooks(hcp, complain),
    savedSession: readSavedSession(hcp, inputs, complain),
  };
}
