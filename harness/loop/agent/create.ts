import type { Agent } from '../../agents/agent.js';
import { createAgent } from '../../agents/index.js';
import type { AgentConfig } from '../../spec/schemas/agent.js';
import type { Environment } from '../../system/environment.js';
import { requireSandbox } from '../../job/agent-sandbox.js';
import { withheldSecrets, type SpecWithKeys } from '../../job/environments.js';

/** The one way to make an agent, in a run or outside one, so that none is made without the names to withhold. */
export function agentOf(config: AgentConfig, owner: SpecWithKeys & { root: string }, idleMs: number): Agent {
  return createAgent(config, { root: owner.root, idleMs, withheld: withheldSecrets(owner, {}).variables });
}

/** Aborts if the agent, or the sandbox that it asks for, cannot run here. Costs nothing. */
export async function requireAgent(agent: Agent, { sandbox }: AgentConfig, env: Environment): Promise<void> {
  await agent.probe(env);
  if (sandbox) requireSandbox(env);
}
