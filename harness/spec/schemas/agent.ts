import { z } from 'zod';
import { choice, flag, milliseconds, mistake, section, text, verbatim } from '../parse/fields.js';
import { projectPath } from '../parse/project-paths.js';
import { PRESETS, type PresetName } from './presets.js';

interface SharedSettings {
  enabled?: boolean;
  timeoutMs: number;
  providerWaitMs?: number;
  model?: string;
  /** A cheaper model for repairs. */
  repairModel?: string;
  isolate: boolean;
  sandbox: boolean;
  /** The program, where it is not the provider's usual one. */
  command?: string;
  args?: string[];
  env: Record<string, string>;
  /** Variables of the user's that a minimal environment keeps too. */
  passEnv?: string[];
}

/** How an ACP agent's requests for permission are answered. */
export type Permissions = 'allow' | 'read-only' | 'deny';

export type CommandAgentConfig = SharedSettings & { provider: 'command' };
export type PresetAgentConfig = SharedSettings & { provider: PresetName };
export type ReplayAgentConfig = SharedSettings & { provider: 'replay'; turns: string };
export type AcpAgentConfig = SharedSettings & { provider: 'acp'; command: string; permissions: Permissions };
export type HcpAgentConfig = SharedSettings & { provider: 'hcp'; config: string; permissions: Permissions };
export type AgentConfig = CommandAgentConfig | PresetAgentConfig | ReplayAgentConfig | AcpAgentConfig | HcpAgentConfig;

const PROCESS_KEYS = ['command', 'args', 'env', 'passEnv', 'isolate', 'sandbox', 'model', 'repairModel'] as const;
const ALL_KEYS = [...PROCESS_KEYS, 'turns', 'permissions', 'config'] as const;
type Key = (typeof ALL_KEYS)[number];

const OWN_KEYS: Partial<Record<AgentConfig['provider'], readonly Key[]>> = {
  replay: ['turns'],
  acp: [...PROCESS_KEYS, 'permissions'],
  hcp: [...PROCESS_KEYS, 'permissions', 'config'],
};

export function agentSchema(root: string): z.ZodType<AgentConfig> {
  const keys = section({
    enabled: flag.optional().describe('With false, a judge is off. A generator cannot be.'),
    provider: choice(['command', 'replay', ...PRESETS, 'acp', 'hcp'])
      .optional()
      .describe('Which agent. With none: replay if "turns" is given, and otherwise command.'),
    timeoutMs: milliseconds.default(30 * 60_000).describe('The limit for one turn.'),
    providerWaitMs: milliseconds
      .optional()
      .describe('How long a turn waits in all for a provider that is down or rate-limiting. With none, 10 minutes.'),
    model: text.optional().describe('The model, as the agent names it.'),
    repairModel: text.optional().describe('A cheaper model for repairs, used until one fixes nothing.'),
    isolate: flag.optional().describe('Gives the agent a HOME of its own. It must then log in by a variable.'),
    sandbox: flag
      .optional()
      .describe('Also runs it under bubblewrap, with the disk read-only and the checks out of sight.'),
    command: text
      .optional()
      .describe(
        'The program, where it is not the provider\'s usual one. For the provider command, the default is Cursor\'s "agent".',
      ),
    // An empty text is a real argument, so `list` cannot be used.
    args: z
      .array(verbatim.nullable())
      .optional()
      .describe(
        'Further arguments. For the provider command, {workspace}, {prompt}, {promptFile}, {model} and {root} are replaced.',
      ),
    env: z.record(z.string(), verbatim.nullable()).optional().describe('Further variables, by name.'),
    passEnv: z
      .array(text.nullable())
      .transform((names) => names.filter((name) => name !== null))
      .optional()
      .describe('Names of your own variables that a preset or an ACP agent also gets.'),
    turns: projectPath(root, 'folder').optional().describe('For replay: the folder of recorded turns.'),
    permissions: choice(['allow', 'read-only', 'deny'])
      .optional()
      .describe('For acp and hcp: how requests for permission are answered. With none, they are allowed.'),
    config: projectPath(root, 'file').optional().describe('For hcp: the TOML file.'),
  });
  return keys.transform((agent, context): AgentConfig => {
    const provider = agent.provider ?? (agent.turns ? 'replay' : 'command');
    const own: readonly Key[] = OWN_KEYS[provider] ?? PROCESS_KEYS;
    for (const key of ALL_KEYS.filter((name) => agent[name] !== undefined && !own.includes(name))) {
      mistake(context, `has no meaning for the provider "${provider}"`, 'Remove it, or change the provider.', key);
    }
    const { turns, config, permissions = 'allow', ...rest } = agent;
    const shared: SharedSettings = {
      ...rest,
      // The sandbox leaves the user's HOME read-only, so the agent needs one of its own.
      isolate: Boolean(agent.isolate || agent.sandbox),
      sandbox: agent.sandbox ?? false,
      args: agent.args?.filter((arg) => arg !== null),
      env: Object.fromEntries(Object.entries(agent.env ?? {}).map(([name, value]) => [name, value ?? ''])),
    };
    const missing = (key: Key, remedy: string): never => mistake(context, 'is missing', remedy, key);
    switch (provider) {
      case 'replay':
        return { ...shared, provider, turns: turns ?? missing('turns', 'Name the folder of recorded turns.') };
      case 'acp': {
        const command = agent.command ?? missing('command', 'Name the program that implements ACP.');
        return { ...shared, provider, permissions, command };
      }
      case 'hcp':
        return { ...shared, provider, permissions, config: config ?? missing('config', 'Name the HCP file.') };
      default:
        return { ...shared, provider };
    }
  });
}
