import { existsSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { z } from 'zod';
import type { CommandAgentConfig } from '../spec/schemas/agent.js';
import { infrastructure, type Abort } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { describeEnd, exitCodeOf } from '../system/process.js';
import { fillPlaceholders } from '../system/text.js';
import type { Agent, Turn, TurnResult } from './agent.js';
import { isolated, startAgentProcess } from './containment.js';
import type { AgentSettings } from './index.js';

const CURSOR = 'agent';
const CURSOR_ARGS = ['-p', '--output-format', 'stream-json', '--force', '--trust', '--workspace', '{workspace}'];
/** How long an agent may linger, silent, after its final event. */
const GRACE_MS = 5000;

const streamEventSchema = z.object({
  type: z.string(),
  tool_call: z.record(z.string(), z.unknown()).optional(),
});

export function commandAgent(config: CommandAgentConfig, { root, idleMs }: AgentSettings): Agent {
  const name = config.command ?? CURSOR;
  const inProject = path.resolve(root, name);
  const command = name.includes('/') && existsSync(inProject) ? inProject : name;
  const template = config.args ?? (name === CURSOR ? CURSOR_ARGS : []);
  const takesPrompt = template.some((arg) => /\{prompt(File)?\}/.test(arg));
  const argvOf = ({ workspace, prompt, promptFile }: Turn): [string, ...string[]] => [
    command,
    ...[...template, ...(takesPrompt ? [] : ['{prompt}'])].map((arg) =>
      fillPlaceholders(arg, { workspace, prompt, promptFile, root }),
    ),
  ];
  const envOf = (turn: Turn): Environment => ({ ...isolated(turn.env, turn), ...config.env });

  return {
    plan: (turn) =>
      Promise.resolve({ argv: argvOf(turn), cwd: turn.workspace, variables: Object.keys(envOf(turn)), files: [] }),

    async probe(env): Promise<void> {
      // A relative path that is not in the project may be in the seed.
      if (command.includes('/') && !path.isAbsolute(command)) return;
      if (!(await which(command, { path: config.env.PATH ?? env.PATH, nothrow: true }))) throw notInstalled(name);
    },

    async work(turn: Turn): Promise<TurnResult> {
      let lingering: NodeJS.Timeout | undefined;
      const child = startAgentProcess(turn, {
        argv: argvOf(turn),
        env: envOf(turn),
        timeoutMs: config.timeoutMs,
        idleMs,
        onStdoutLine(line) {
          const event = parseEvent(line);
          clearTimeout(lingering);
          if (event?.type === 'result') lingering = setTimeout(() => void child.stop(), GRACE_MS);
          const activity = event ? Object.keys(event.tool_call ?? {})[0] : line;
          if (activity) turn.onEvent({ type: 'text', text: activity });
        },
      });
      const result = await child.done.finally(() => clearTimeout(lingering));
      turn.signal.throwIfAborted();
      if (result.end.reason === 'not-started') throw notInstalled(name, result.end.code);
      const finished = exitCodeOf(result) === 0 || result.end.reason === 'stopped';
      return {
        ending: finished ? 'finished' : result.end.reason === 'exit' ? 'crashed' : 'stopped',
        summary: describeEnd(result),
        exitCode: exitCodeOf(result),
        durationMs: result.durationMs,
        output: result.output,
      };
    },
  };
}

function parseEvent(line: string): z.output<typeof streamEventSchema> | undefined {
  try {
    return line.startsWith('{') ? streamEventSchema.parse(JSON.parse(line)) : undefined;
  } catch {
    return undefined;
  }
}

function notInstalled(name: string, code = 'ENOENT'): Abort {
  const remedy =
    name === CURSOR
      ? 'Install the Cursor CLI, or name another agent in "generator".'
      : 'Install it, or correct "generator.command": it is one program, and its arguments go in "args".';
  return infrastructure(`The agent's command "${name}" cannot be started (${code}).`, remedy);
}
