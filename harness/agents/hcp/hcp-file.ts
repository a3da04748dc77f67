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
import { problemReporter, readToml, type TomlDocument } from './toml.js';
import { privatePaths, stagedFiles } from './workspace.js';

/** An HCP file and all that it points at, read once, so that an agent cannot change its own rules between turns. */
export interface HcpFile {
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

export function readHcpFile(file: string, problems: Problem[]): HcpFile | undefined {
  const document = readToml(file, problems);
  if (!document) return undefined;
  const report = problemReporter(file, document, problems);
  if (!('version' in document.data)) report(['version'], 'is missing', 'Start the file with: version = 1');
  const hcp = parseTables(hcpSchema, document.data, report);
  if (!hcp) return undefined;
  if ((hcp.version ?? 1) !== 1) report(['version'], `is ${hcp.version}`, 'Only version 1 is supported.');
  for (const key of ['id', 'base_url'] as const) {
    if (!hcp.model[key] || !hcp.model[`${key}_env`]) continue;
    report(['model', `${key}_env`], `is set together with "${key}"`, 'Keep one of the two.');
  }

  const inputs = new Inputs(file, hcp, report, problems);
  const hidden = privatePaths(hcp, inputs);
  return {
    document,
    hcp,
    inputs,
    hidden,
    envFiles: readEnvFiles(hcp, inputs),
    staged: stagedFiles(hcp, inputs, hidden, report),
    instructions: instructionFiles(hcp, inputs, report),
    skills: skillFiles(hcp, inputs, hidden, report),
    mcpServers: readMcpServers(hcp, inputs, report),
    hooks: readHooks(hcp, report),
    savedSession: readSavedSession(hcp, inputs, report),
  };
}
