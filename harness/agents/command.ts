import path from 'node:path';
import { z } from 'zod';
import type { CommandAgentConfig } from '../spec/schemas/agent.js';
import { Abort, infrastructure } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { fillPlaceholders } from '../system/text.js';
import type { Agent, AgentSettings, Turn, TurnResult } from './agent.js';
import { isolated } from './containment.js';
import { claudeParser } from './presets/claude-stream.js';
import { cursorArgs, cursorMcpFile, cursorParser } from './presets/cursor.js';
import { runStreaming, turnResultOf } from './presets/run-process.js';
import { lastFailure, throwIfRefused } from './presets/outcome.js';
import { findProgram, inProject, notExecutable } from './presets/program.js';
import { withSettings } from './presets/settings-files.js';
import type { Parser } from './presets/stream.js';

const CURSOR = 'agent';

/** Any program as the agent, with the user's own arguments and environment. */
export function commandAgent(config: CommandAgentConfig, { root, idleMs }: AgentSettings): Agent {
  const name = config.command ?? CURSOR;
  const command = inProject(name, root);
  /** With no template, Cursor gets its usual arguments. */
  const template = config.args ?? (name === CURSOR ? undefined : []);
  if (template) requireModelFits(template, config);

  function argvOf(turn: Turn): [string, ...string[]] {
    const { workspace, prompt, promptFile, model = config.model, mcp } = turn;
    if (!template) return [command, ...cursorArgs(turn), prompt];
    const values = { workspace, prompt, promptFile, root, ...(model && { model }), ...(mcp && { mcpUrl: mcp.url }) };
    const takesPrompt = template.some((arg) => /\{prompt(File)?\}/.test(arg));
    return [command, ...template.map((arg) => fillPlaceholders(arg, values)), ...(takesPrompt ? [] : [prompt])];
  }

  const envOf = (turn: Turn): Environment => ({
    ...isolated(turn.env, turn),
    ...config.env,
    HARNESS_PROMPT_FILE: turn.promptFile,
    ...(turn.mcp && { HARNESS_MCP_URL: turn.mcp.url }),
  });

  return {
    plan: (turn) =>
      Promise.resolve({
        argv: argvOf(turn),
        cwd: turn.workspace,
        variables: Object.keys(envOf(turn)),
        files: Object.keys(cursorMcpFile(turn)),
      }),

    async probe(env): Promise<void> {
      // A relative path that is not in the project may be in the seed.
      if (command.includes('/') && !path.isAbsolute(command)) return;
      if (!(await findProgram([command], { ...env, ...config.env }))) throw notExecutable(command) ?? cannotStart(name);
    },

    async work(turn): Promise<TurnResult> {
      const streamed = await withSettings(cursorMcpFile(turn), () =>
        runStreaming(
          turn,
          { argv: argvOf(turn), env: envOf(turn), timeoutMs: config.timeoutMs, idleMs },
          { parser: streamJsonParser(), onOtherLine: (text) => turn.onEvent({ type: 'text', text }) },
        ),
      );
      if (streamed.result.end.reason === 'not-started') throw cannotStart(name, streamed.result.end.code);
      const result = turnResultOf(streamed);
      const failure =
        result.ending === 'finished' && !streamed.transcript.loginRefused ? undefined : lastFailure(streamed);
      const remedies = { login: 'Log it in, or set the variable that holds its key.' };
      if (failure) throwIfRefused({ title: `The agent "${name}"`, remedies }, turn, failure);
      return result;
    },
  };
}

function requireModelFits(template: string[], { model, repairModel }: CommandAgentConfig): void {
  const takesModel = template.some((arg) => arg.includes('{model}'));
  if (takesModel && !model) {
    const remedy = 'Set one, or remove {model}.';
    throw new Abort('bad-spec', `The agent's "args" hold {model}, but it has no "model".\n${remedy}`);
  }
  if (takesModel || !(model || repairModel)) return;
  const cause = `The agent's "${model ? 'model' : 'repairModel'}" would not be used: its "args" have no {model}.`;
  throw new Abort('bad-spec', `${cause}\nAdd it, as in ["--model", "{model}"], or use a preset as the "provider".`);
}

const onlyClaudePrints = z.union([
  z.object({ claude_code_version: z.string() }),
  z.object({ subtype: z.literal('api_retry') }),
  z.object({ message: z.object({ id: z.string() }) }),
  z.object({ usage: z.object({ input_tokens: z.number() }) }),
]);

/** Cursor's stream-json and Claude Code's share their event names, but not what is in them. */
function streamJsonParser(): Parser {
  const [asClaude, asCursor] = [claudeParser(), cursorParser()];
  let isClaude = false;
  return (event) => {
    if (event === undefined) return undefined;
    isClaude ||= onlyClaudePrints.safeParse(event).success;
    return isClaude ? (asClaude(event) ?? asCursor(event)) : asCursor(event);
  };
}

function cannotStart(name: string, code = 'ENOENT'): Abort {
  const cause = `The agent's command "${name}" cannot be started (${code}).`;
  if (code === 'E2BIG') {
    return infrastructure(cause, 'The prompt is too long for an argument. Use {promptFile} in "args", or a preset.');
  }
  const remedy =
    name === CURSOR
      ? 'Install the Cursor CLI, or name another agent in "generator".'
      : 'Install it, or correct "generator.command": it is one program, and its arguments go in "args".';
  return infrastructure(cause, remedy);
}
