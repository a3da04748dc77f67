import { existsSync } from 'node:fs';
import path from 'node:path';
import { PRESETS, type AgentConfig } from '../spec/schemas/agent.js';
import { Abort } from '../system/abort.js';

export interface AgentOverride {
  /** A preset, `preset:model`, `replay:FOLDER`, or the path of an HCP file. */
  agent?: string;
  model?: string;
  repairModel?: string;
  noModelSwitch?: boolean;
  timeoutMs?: number;
}

export function overrideAgent(config: AgentConfig, override: AgentOverride = {}): AgentConfig {
  const { agent, model, repairModel, noModelSwitch, timeoutMs } = override;
  const base = agent === undefined ? config : namedAgent(agent.trim(), config);
  return {
    ...base,
    model: (agent?.includes(':') ? base.model : undefined) ?? model ?? base.model,
    repairModel: noModelSwitch ? undefined : (repairModel ?? base.repairModel),
    timeoutMs: timeoutMs ?? base.timeoutMs,
  };
}

/** Another provider keeps the spec's limits and containment, but not its program, flags, variables or models. */
function namedAgent(name: string, config: AgentConfig): AgentConfig {
  const kept = { timeoutMs: config.timeoutMs, isolate: config.isolate, sandbox: config.sandbox, env: {} };
  const [, provider = '', detail] = /^([^:]*)(?::(.+))?$/.exec(name) ?? [];
  const preset = PRESETS.find((candidate) => candidate === provider.toLowerCase());
  if (preset)
    return { ...(config.provider === preset ? config : kept), provider: preset, ...(detail && { model: detail }) };
  if (provider === 'replay' && detail && existsSync(detail)) return { ...kept, provider, turns: path.resolve(detail) };
  if (/\.toml$/i.test(name) && existsSync(name))
    return { ...kept, provider: 'hcp', config: path.resolve(name), permissions: 'allow' };
  throw new Abort(
    'bad-spec',
    `Unknown agent "${name}".\nUse ${PRESETS.join(', ')} (each may add :MODEL), replay:FOLDER, or an HCP file that exists.`,
  );
}
