import type { PresetAgentConfig } from '../../spec/schemas/agent.js';
import type { PresetName } from '../../spec/schemas/presets.js';
import { Abort, infrastructure } from '../../system/abort.js';
import { secretValues, type Environment } from '../../system/environment.js';
import { execSync } from '../../system/exec.js';
import type { Agent, AgentSettings, Turn, TurnResult } from '../agent.js';
import { minimalEnvironment, type AgentProcess } from '../containment.js';
import * as all from './all.js';
import { runStreaming } from './run-process.js';
import { outcomeOf } from './outcome.js';
import type { Invocation, Preset } from './preset.js';
import { findProgram, inProject, notExecutable } from './program.js';
import { withSettings } from './settings-files.js';

const VERSION_TIMEOUT_MS = 30_000;

export const PRESET_BY_NAME: Record<PresetName, Preset> = all;

/** An agent CLI that the harness knows how to start, read and resume. */
export function presetAgent(config: PresetAgentConfig, { root, idleMs }: AgentSettings): Agent {
  const preset = PRESET_BY_NAME[config.provider];
  const names: Preset['programs'] = config.command ? [inProject(config.command, root)] : preset.programs;
  const find = (env: Environment): Promise<string | undefined> => findProgram(names, { ...env, ...config.env });

  function notInstalled(code = 'ENOENT'): Abort {
    const remedy = config.command ? 'Correct "command": it is one program.' : preset.remedies.install;
    return infrastructure(`${preset.title} is not installed: "${names[0]}" cannot be started (${code}).`, remedy);
  }

  let knownVersion: string | undefined;

  function invocationOf(program: string | undefined, turn: Turn): Required<Invocation> {
    const env = { ...minimalEnvironment(turn, preset.login(turn, { ...turn.env, ...config.env })), ...config.env };
    const options = { env, cwd: turn.workspace, timeout: VERSION_TIMEOUT_MS };
    const version = (): string => (program ? (knownVersion ??= execSync([program, '--version'], options).stdout) : '');
    const own = preset.invocation(turn, { args: config.args ?? [], env, version });
    return { args: own.args, env: { ...env, ...own.env }, files: own.files ?? {} };
  }

  async function runTurn(program: string, turn: Turn, timeoutMs: number): Promise<TurnResult> {
    const { args, env, files } = invocationOf(program, turn);
    turn.redactor.add(secretValues(env));
    const agentProcess: AgentProcess = {
      argv: [program, ...args],
      env,
      stdin: { file: turn.promptFile },
      timeoutMs,
      idleMs,
    };
    const options = { parser: preset.parser(turn.resume), graceMs: preset.graceMs };
    const streamed = await withSettings(files, () => runStreaming(turn, agentProcess, options));
    if (streamed.result.end.reason === 'not-started') throw notInstalled(streamed.result.end.code);
    const result = outcomeOf(preset, turn, streamed);
    if (!turn.resume) return result;

    const failed = result.ending === 'crashed' && !streamed.transcript.answered;
    if (failed || result.session?.id !== turn.resume.id) {
      turn.onEvent({
        type: 'warning',
        message: `${preset.title} could not resume its conversation, and started a new one.`,
      });
    }
    if (!failed) return result;
    const retry = await runTurn(program, { ...turn, resume: undefined }, timeoutMs - result.durationMs);
    return { ...retry, durationMs: result.durationMs + retry.durationMs };
  }

  return {
    async probe(env): Promise<void> {
      if (!(await find(env))) throw notExecutable(names[0]) ?? notInstalled();
    },

    async plan(turn) {
      const program = (await find(turn.env)) ?? names[0];
      // A plan starts nothing, so it cannot ask for the version.
      const { args, env, files } = invocationOf(undefined, turn);
      return {
        argv: [program, ...args],
        cwd: turn.workspace,
        variables: Object.keys(env),
        files: Object.keys(files),
      };
    },

    async work(turn): Promise<TurnResult> {
      requirePromptFits(preset, turn);
      const program = await find(turn.env);
      if (!program) throw notInstalled();
      return runTurn(program, turn, config.timeoutMs);
    },
  };
}

function requirePromptFits({ title, promptLimit }: Preset, { prompt, promptFile }: Turn): void {
  if (!promptLimit) return;
  const { most, unit } = promptLimit;
  const size = unit === 'bytes' ? Buffer.byteLength(prompt) : [...prompt].length;
  if (size <= most) return;
  const cause = `The prompt in ${promptFile} has ${size} ${unit}, and ${title} takes at most ${most}.`;
  throw new Abort('bad-spec', `${cause}\nShorten the PRD, or move part of it into files of the seed.`);
}
