import type { AcpAgentConfig } from '../../spec/schemas/agent.js';
import type { Agent, AgentSettings, Turn } from '../agent.js';
import { minimalEnvironment } from '../containment.js';
import { inProject } from '../presets/program.js';
import { commandLine, MODEL_LOGIN, requireInstalled, type AcpLaunch } from './launch.js';

/** Any program that implements the Agent Client Protocol on its standard streams. */
export function acpAgent(config: AcpAgentConfig, { root, idleMs }: AgentSettings): Agent {
  const program = inProject(config.command, root);
  const launchOf = (turn: Turn): AcpLaunch => ({
    ...commandLine(program, config.args ?? [], { root, workspace: turn.workspace, model: turn.model ?? config.model }),
    env: { ...minimalEnvironment(turn, MODEL_LOGIN), ...config.env },
    timeoutMs: config.timeoutMs,
    idleMs,
    permissions: config.permissions,
    mcpServers: [],
  });

  return {
    probe: async (env) => void (await requireInstalled(program, { ...env, ...config.env })),
    async plan(turn) {
      const { argv, env } = launchOf(turn);
      return { argv, cwd: turn.workspace, variables: Object.keys(env), files: [] };
    },
    async work(turn) {
      const { runAcpTurn } = await import('./turn.js');
      return runAcpTurn(turn, launchOf(turn));
    },
  };
}
