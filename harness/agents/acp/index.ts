import type { AcpAgentConfig } from '../../spec/schemas/agent.js';
import type { Agent, AgentSettings, Turn } from '../agent.js';
import { minimalEnvironment } from '../containment.js';
import { commandLine, MODEL_LOGIN, programOf, requireInstalled, type AcpLaunch } from './launch.js';

/** Any program that speaks the Agent Client Protocol on its standard streams. */
export function acpAgent(config: AcpAgentConfig, { root, idleMs }: AgentSettings): Agent {
  const program = programOf(config.command, root);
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
      const redacted = argv.map((arg) => turn.redactor.redact(arg));
      return { argv: redacted, cwd: turn.workspace, variables: Object.keys(env), files: [] };
    },
    async work(turn) {
      const { takeAcpTurn } = await import('./turn.js');
      return takeAcpTurn(turn, launchOf(turn));
    },
  };
}
