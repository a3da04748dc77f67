import path from 'node:path';
import type { McpServer } from '@agentclientprotocol/sdk';
import which from 'which';
import type { Permissions } from '../../spec/schemas/agent.js';
import { Abort, infrastructure } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';
import { fillPlaceholders } from '../../system/text.js';
import { notExecutable } from '../presets/program.js';

/** An ACP agent may use any model, so it gets the login variables of the common providers. */
export const MODEL_LOGIN = new RegExp(
  [
    '^(ANTHROPIC|OPENAI|AZURE_OPENAI|GEMINI|OPENROUTER|OPENCODE|MISTRAL|GROQ|XAI|DEEPSEEK|CEREBRAS)_\\w+$',
    '^GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|(CLOUD|GENAI|GEMINI|GENERATIVE_AI)_\\w+)$',
    '^(CLAUDE_CODE_OAUTH_TOKEN|CLAUDE_CONFIG_DIR|CODEX_API_KEY|CODEX_HOME|CURSOR_API_KEY|PI_CODING_AGENT_DIR)$',
  ].join('|'),
);

/** How to start an ACP agent for one turn. */
export interface AcpLaunch {
  argv: [string, ...string[]];
  env: Environment;
  timeoutMs: number;
  idleMs: number;
  permissions: Permissions;
  /** A model that is still to be chosen through the protocol. */
  model?: string;
  mcpServers: McpServer[];
  /** The model's error, for an agent that hides it behind an ordinary end of turn. */
  hiddenError?(): string | undefined;
}

export function commandLine(
  program: string,
  args: string[],
  { model, ...folders }: { root: string; workspace: string; model: string | undefined },
): Pick<AcpLaunch, 'argv' | 'model'> {
  const takesModel = args.some((arg) => arg.includes('{model}'));
  if (takesModel && !model) {
    throw new Abort('bad-spec', 'The agent\'s "args" hold {model}, but no model is set.\nSet "model", or remove it.');
  }
  return {
    argv: [program, ...args.map((arg) => fillPlaceholders(arg, { ...folders, model: model ?? '' }))],
    model: takesModel ? undefined : model,
  };
}

export async function requireInstalled(program: string, env: Environment, remedy?: string): Promise<void> {
  // A relative path that is not in the project may be in the seed.
  if (program.includes('/') && !path.isAbsolute(program)) return;
  if (!(await which(program, { path: env.PATH, nothrow: true })))
    throw notExecutable(program) ?? notInstalled(program, 'ENOENT', remedy);
}

export function notInstalled(
  program: string,
  code: string,
  remedy = 'Install it, or correct "command": it is one program, and its arguments go in "args".',
): Abort {
  return infrastructure(`The agent's command "${program}" cannot be started (${code}).`, remedy);
}
