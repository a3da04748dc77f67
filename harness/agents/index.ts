import type { AgentConfig } from '../spec/schemas/agent.js';
import type { Agent } from './agent.js';
import { commandAgent } from './command.js';
import { replayAgent } from './replay.js';

export interface AgentSettings {
  /** The parent of the spec's folder. */
  root: string;
  idleMs: number;
}

export function createAgent(config: AgentConfig, settings: AgentSettings): Agent {
  return config.provider === 'replay' ? replayAgent(config) : commandAgent(config, settings);
}
