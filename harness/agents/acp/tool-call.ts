import path from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { AgentEvent } from '../agent.js';

const PATH_KEY = /^((file|dir|absolute|notebook)_?)?paths?$|^(cwd|workdir|directory)$/i;

const inputSchema = z.record(z.string(), z.unknown()).catch({});
const textsSchema = z.union([z.string().transform((text) => [text]), z.array(z.string())]).catch([]);

export function toolCallEvent(call: ToolCallUpdate, workspace: string): Extract<AgentEvent, { type: 'tool-call' }> {
  const input = inputSchema.parse(call.rawInput);
  const isShell = call.kind === 'execute';
  // Gemini CLI and Pi send no input for a shell call; its title is the line.
  const command = textsSchema.parse(input.command ?? input.cmd).join(' ') || (isShell ? call.title : undefined);
  const paths = [
    ...(call.locations ?? []).map((location) => location.path),
    ...(call.content ?? []).flatMap((content) => (content.type === 'diff' ? [content.path] : [])),
    ...Object.entries(input).flatMap(([key, value]) => (PATH_KEY.test(key) ? textsSchema.parse(value) : [])),
  ];
  return {
    type: 'tool-call',
    name: call.name ?? (call.kind && call.kind !== 'other' ? call.kind : (call.title ?? 'tool')),
    ...(command ? { command } : {}),
    paths: [...new Set(paths.map((file) => (file.startsWith('~') ? file : path.resolve(workspace, file))))],
  };
}
