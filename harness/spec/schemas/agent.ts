import { z } from 'zod';
import { choice, flag, milliseconds, mistake, section, text, verbatim } from '../fields.js';
import { projectPath } from '../project-paths.js';

interface SharedSettings {
  enabled: boolean | undefined;
  timeoutMs: number;
}

export interface CommandAgentConfig extends SharedSettings {
  provider: 'command';
  command: string | undefined;
  args: string[] | undefined;
  env: Record<string, string>;
}

export interface ReplayAgentConfig extends SharedSettings {
  provider: 'replay';
  turns: string;
}

export type AgentConfig = CommandAgentConfig | ReplayAgentConfig;

const KEYS_OF_PROVIDER = { command: ['command', 'args', 'env'], replay: ['turns'] } as const;

export function agentSchema(root: string): z.ZodType<AgentConfig> {
  return section({
    enabled: flag.optional(),
    provider: choice(['command', 'replay']).optional(),
    timeoutMs: milliseconds.default(30 * 60_000),
    command: text.optional(),
    // An empty text is a real argument, so this is no `list`.
    args: z.array(verbatim.nullable()).optional(),
    env: z.record(z.string(), verbatim.nullable()).optional(),
    turns: projectPath(root, 'folder').optional(),
  }).transform((agent, context): AgentConfig => {
    const provider = agent.provider ?? (agent.turns ? 'replay' : 'command');
    const ownKeys: readonly string[] = KEYS_OF_PROVIDER[provider];
    for (const key of Object.values(KEYS_OF_PROVIDER).flat()) {
      if (agent[key] !== undefined && !ownKeys.includes(key)) {
        mistake(context, `has no meaning for the provider "${provider}"`, 'Remove it, or change the provider.', key);
      }
    }
    const shared = { enabled: agent.enabled, timeoutMs: agent.timeoutMs };
    if (provider === 'replay') {
      const turns = agent.turns ?? mistake(context, 'is missing', 'Name the folder of recorded turns.', 'turns');
      return { ...shared, provider, turns };
    }
    const env = Object.fromEntries(Object.entries(agent.env ?? {}).map(([name, value]) => [name, value ?? '']));
    return { ...shared, provider, command: agent.command, args: agent.args?.filter((arg) => arg !== null), env };
  });
}
