import type { HcpRequest } from './target.js';

const READING = ['read', 'grep', 'find', 'ls'];
const BUILT_IN = [...READING, 'bash', 'powershell', 'edit', 'write'];
const FROM_EXTENSIONS = ['codemode', 'tool_search'];
const MCP_PREFIX = 'mcp__';

/** Pi never asks for permission, so `permissions` takes tools away instead. */
export function piToolFlags({ hcpFile, permissions, mcpServers, report }: HcpRequest): string[] {
  const { allow, enabled, builtin } = hcpFile.hcp.tools;
  const prefixes = mcpServers.map(({ name }) => `${MCP_PREFIX}${name.replaceAll('-', '_')}__`);
  for (const [index, name] of allow) {
    const key = ['tools', 'allow', index];
    const isMcp = prefixes.some((prefix) => name.startsWith(prefix) || name === `${MCP_PREFIX}*`);
    if (!enabled || (!builtin && BUILT_IN.includes(name))) {
      report(key, `allows "${name}", which "${enabled ? 'builtin' : 'enabled'} = false" forbids`, 'Remove one.');
    } else if (!isMcp && ![...BUILT_IN, ...FROM_EXTENSIONS].includes(name)) {
      report(key, `is "${name}", which Pi does not have`, `Use ${BUILT_IN.join(', ')} or mcp__SERVER__TOOL.`);
    }
  }
  const names = allow.map(([, name]) => name);
  if (!enabled || permissions === 'deny') return only([]);
  if (permissions === 'read-only') {
    return only(READING.filter((name) => builtin && (names.length === 0 || names.includes(name))));
  }
  if (names.length > 0) return only(names);
  return builtin ? [] : ['--no-builtin-tools'];
}

function only(names: string[]): string[] {
  if (names.length === 0) return ['--no-tools'];
  // `--tools` leaves MCP tools on unless it names one.
  return ['--tools', names.join(','), ...(names.some((name) => name.startsWith(MCP_PREFIX)) ? [] : ['--no-mcp'])];
}
