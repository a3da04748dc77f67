import { existsSync } from 'node:fs';
import path from 'node:path';
import { loadFile } from '../spec/load.js';
import { badSpec, type Problem } from '../spec/parse/problems.js';
import { agentSchema, type AgentConfig } from '../spec/schemas/agent.js';
import { PRESETS } from '../spec/schemas/presets.js';
import { Abort } from '../system/abort.js';

export interface AgentOverride {
  /** A preset, `preset:model`, `replay:FOLDER`, or the path of a YAML or HCP file. */
  agent?: string;
  /** A shell line that stands for the agent. */
  command?: string;
  model?: string;
  repairModel?: string;
  noModelSwitch?: boolean;
  timeoutMs?: number;
}

export function overrideAgent(config: AgentConfig, override: AgentOverride = {}): AgentConfig {
  const { agent, command, model, repairModel, noModelSwitch, timeoutMs } = override;
  if (command !== undefined) return { ...shellAgent(command, config), timeoutMs: timeoutMs ?? config.timeoutMs };
  const base = agent === undefined ? config : namedAgent(agent.trim(), config);
  return {
    ...base,
    model: (agent?.includes(':') ? base.model : undefined) ?? model ?? base.model,
    repairModel: noModelSwitch ? undefined : (repairModel ?? base.repairModel),
    timeoutMs: timeoutMs ?? base.timeoutMs,
  };
}

/** The prompt is on the line's stdin, in its `$1` and in a file, and is never part of what a shell parses. */
function shellAgent(line: string, { timeoutMs, isolate, sandbox }: AgentConfig): AgentConfig {
  const script = 'exec /bin/sh -c "$HARNESS_RUN_CMD" agent "$2" < "$1"';
  const args = ['-c', script, 'agent', '{promptFile}', '{prompt}'];
  return { provider: 'command', command: '/bin/sh', args, env: { HARNESS_RUN_CMD: line }, timeoutMs, isolate, sandbox };
}

/** Another provider keeps the spec's limits and containment, but not its program, flags, variables or models. */
function namedAgent(name: string, config: AgentConfig): AgentConfig {
  const kept = { timeoutMs: config.timeoutMs, isolate: config.isolate, sandbox: config.sandbox, env: {} };
  const [, provider = '', detail] = /^([^:]*)(?::(.+))?$/.exec(name) ?? [];
  const preset = PRESETS.find((candidate) => candidate === provider.toLowerCase());
  if (preset)
    return { ...(config.provider === preset ? config : kept), provider: preset, ...(detail && { model: detail }) };
  if (provider === 'replay' && detail && existsSync(detail)) return { ...kept, provider, turns: path.resolve(detail) };
  if (/\.ya?ml$/i.test(name) && existsSync(name)) return agentInFile(path.resolve(name));
  if (/\.toml$/i.test(name) && existsSync(name))
    return { ...kept, provider: 'hcp', config: path.resolve(name), permissions: 'allow' };
  throw new Abort(
    'bad-spec',
    `Unknown agent "${name}".\nUse ${PRESETS.join(', ')} (each may add :MODEL), replay:FOLDER, or a YAML or HCP file that exists.`,
  );
}

/** It has the keys of "generator". */
function agentInFile(file: string): AgentConfig {
  const problems: Problem[] = [];
  const config = loadFile(file, 'yaml', agentSchema(path.dirname(file)), problems);
  if (!config || problems.length > 0) throw badSpec(problems);
  return config.command?.includes('/')
    ? { ...config, command: path.resolve(path.dirname(file), config.command) }
    : config;
}
