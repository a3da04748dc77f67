import * as jsonc from 'jsonc-parser';
import { z } from 'zod';
import { keyName } from '../../spec/parse/validate.js';
import { secretValues, type Environment } from '../../system/environment.js';
import type { Inputs } from './inputs.js';
import { parseTables } from './parse.js';
import { mcpServerSchema, type Hcp, type McpServerEntry } from './schema.js';
import type { ReportProblem, KeyPath } from './toml.js';

const CONFIG_PATH = ['mcp', 'config_path'];

const configFileSchema = z.strictObject(
  { $schema: z.string().optional(), mcpServers: z.record(z.string(), mcpServerSchema) },
  'mcpServers',
);

export interface McpServer extends McpServerEntry {
  name: string;
  /** Where to report its mistakes. */
  key: KeyPath;
}

/** The servers of `config_path`, and those of the file itself, which win. */
export function readMcpServers({ mcp }: Hcp, inputs: Inputs, report: ReportProblem): McpServer[] {
  const remedy = 'Remove it, and list each server in "mcp.servers" or "mcp.config_path".';
  if (mcp.imports.length > 0) report(['mcp', 'imports'], 'is not supported: no other client is read', remedy);
  for (const name of Object.keys(mcp.settings)) {
    report(['mcp', 'settings', name], 'is not supported: the agent has no such setting', 'Remove it.');
  }
  const all = { ...(mcp.config_path && readConfigFile(mcp.config_path, inputs, report)), ...mcp.servers };
  return Object.entries(all).map(([name, server]) => {
    const key = name in mcp.servers ? ['mcp', 'servers', name] : CONFIG_PATH;
    if (!/^[\w-]+$/.test(name)) report(key, `names a server "${name}"`, 'Use only letters, digits, "_" and "-".');
    const local = [server.command, server.cwd, ...server.args, ...Object.keys(server.env)].some(Boolean);
    const remote = [server.url, ...Object.keys(server.headers)].some(Boolean);
    if (local === remote || !(server.command ?? server.url)) {
      report(key, `does not say how to reach "${name}"`, 'Give "command" (args, cwd, env) or "url" (headers).');
    }
    return { ...server, name, key };
  });
}

function readConfigFile(
  file: string,
  inputs: Inputs,
  report: ReportProblem,
): Record<string, McpServerEntry> | undefined {
  const text = inputs.text(CONFIG_PATH, file);
  if (text === undefined) return undefined;
  const errors: jsonc.ParseError[] = [];
  const data: unknown = jsonc.parse(text, errors, { allowTrailingComma: true });
  if (errors.length > 0) return report(CONFIG_PATH, 'is not valid JSON', 'Check its commas and quotes.');
  const reportInFile: ReportProblem = (key, message, remedy) =>
    report(CONFIG_PATH, `names a file whose "${keyName(key)}" ${message}`, remedy);
  return parseTables(configFileSchema, Object(data) as object, reportInFile)?.mcpServers;
}

/** Fills each `${NAME}` in a server's env and headers. */
export function withVariables(
  server: McpServer,
  known: Environment,
  report: ReportProblem,
): { server: McpServer; secrets: string[] } {
  const used: Environment = {};
  const lookUp = (_: string, name: string): string =>
    (used[name] = known[name]) ?? report(server.key, `uses ${name}, which is not set`, 'Export it.') ?? '';
  const fill = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value.replace(/\$\{(\w+)\}/g, lookUp)]));
  const [env, headers] = [fill(server.env), fill(server.headers)];
  const logins = Object.entries(headers).flatMap(([name, value]) => (/auth|key|token/i.test(name) ? [value] : []));
  return { server: { ...server, env, headers }, secrets: [...secretValues(used), ...secretValues(env), ...logins] };
}
