import type { HcpAgentConfig } from '../../spec/schemas/agent.js';
import type { Agent, AgentSettings } from '../agent.js';

/** Loads the TOML parser and the ACP SDK only when the agent is first used. */
export function hcpAgent(config: HcpAgentConfig, settings: AgentSettings): Agent {
  let loading: Promise<Agent> | undefined;
  const load = (): Promise<Agent> =>
    (loading ??= import('./agent.js').then(({ loadHcpAgent }) => loadHcpAgent(config, settings)));
  return {
    probe: async (env) => (await load()).probe(env),
    plan: async (turn) => (await load()).plan(turn),
    work: async (turn) => (await load()).work(turn),
  };
}
