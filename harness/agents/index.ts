import type { AgentConfig } from '../spec/schemas/agent.js';
import { acpAgent } from './acp/index.js';
import type { Agent, AgentSettings } from './agent.js';
import { commandAgent } from './command.js';
import { hcpAgent } from './hcp/index.js';
import { presetAgent } from './presets/index.js';
import { replayAgent } from './replay.js';

export function createAgent(config: AgentConfig, settings: AgentSettings): Agent {
  switch (config.provider) {
    case 'replay':
      return replayAgent(config);
    case 'command':
      return commandAgent(config, settings);
    case 'acp':
      return acpAgent(config, settings);
    case 'hcp':
      return hcpAgent(config, settings);
    default:
      return presetAgent(config, settings);
  }
}
