import type { PermissionOption, RequestPermissionResponse, ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { Permissions } from '../../spec/schemas/agent.js';
import type { Turn } from '../agent.js';

const READING: ToolKind[] = ['read', 'search', 'think'];

const geminiMetaSchema = z.object({ 'gemini-cli': z.object({ mcp: z.object({ server_name: z.string() }) }) });

export function isAllowed(call: ToolCallUpdate, permissions: Permissions, judge: Turn['mcp']): boolean {
  const reads = READING.includes(call.kind ?? 'other');
  if (judge) return belongsTo(judge.name, call) || (reads && permissions !== 'deny');
  return permissions === 'allow' || (reads && permissions === 'read-only');
}

/** The protocol does not say which MCP server a tool is from, and each agent has its own way. */
function belongsTo(server: string, call: ToolCallUpdate): boolean {
  const stated = geminiMetaSchema.safeParse(call._meta).data?.['gemini-cli'].mcp.server_name;
  if (stated !== undefined) return stated === server;
  // The model writes a shell call's title, and could make it look like a tool's name.
  if ((call.kind ?? 'other') !== 'other') return false;
  const name = call.name ?? call.title ?? '';
  return [`mcp__${server}__`, `${server}_`].some((prefix) => name.startsWith(prefix));
}

/** `allow_always` would also cover later calls that were not checked, so only `unrestricted` may grant it. */
export function answer(
  options: PermissionOption[],
  allowed: boolean,
  unrestricted: boolean,
): RequestPermissionResponse {
  const allowing = ['allow_once', ...(unrestricted ? ['allow_always'] : [])];
  const kinds = [...(allowed ? allowing : []), 'reject_once', 'reject_always'];
  const [option] = kinds.flatMap((kind) => options.filter((candidate) => candidate.kind === kind));
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}
