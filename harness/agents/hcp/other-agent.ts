import type { McpServer as AcpMcpServer } from '@agentclientprotocol/sdk';
import type { McpServer } from './mcp.js';
import type { Settings, HcpRequest } from './target.js';
import type { KeyPath } from './toml.js';

/** An agent that is not Pi gets what ACP itself can carry: a model's name and MCP servers. */
export function otherAgentSettings({ hcpFile, model, mcpServers, report }: HcpRequest): Settings {
  const { run, tools, skills, resources, session, hooks } = hcpFile.hcp;
  const { id: _id, id_env: _idEnv, api_key_env: _key, ...endpoint } = hcpFile.hcp.model;
  const { embedded: _embedded, embedded_dir: _embeddedDir, ...instructions } = resources;
  const asked = {
    run: { offline: run.offline, verbose: run.verbose },
    model: endpoint,
    tools: { allow: tools.allow, enabled: !tools.enabled, builtin: !tools.builtin },
    skills: { paths: skills.paths, enabled: !skills.enabled },
    resources: instructions,
    session: { ...session, mode: session.mode !== 'create' },
    hooks,
  };
  const isAsked = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  const keys: KeyPath[] = [
    ...Object.entries(asked).flatMap(([section, values]) =>
      Object.entries(values).flatMap(([key, value]) => (isAsked(value) ? [[section, key]] : [])),
    ),
    ...mcpServers.flatMap((server) => (server.cwd ? [[...server.key, 'cwd']] : [])),
  ];
  for (const key of keys) {
    report(key, 'is not supported by this agent: ACP cannot pass it on', 'Remove it, or use pi-acp.');
  }
  return { files: new Map(), env: {}, model, mcpServers: mcpServers.map(forAcp) };
}

function forAcp({ name, command = '', args, env, url, headers }: McpServer): AcpMcpServer {
  const pairs = (values: Record<string, string>): { name: string; value: string }[] =>
    Object.entries(values).map(([key, value]) => ({ name: key, value }));
  return url ? { type: 'http', name, url, headers: pairs(headers) } : { name, command, args, env: pairs(env) };
}
