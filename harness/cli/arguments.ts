import { existsSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import type { JobOptions } from '../loop/job.js';
import { judgingOf, optionsFromEnvironment, wholeNumber } from '../loop/settings.js';
import { Abort, messageOf } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import type { AgentRequest } from './agent-command.js';
import { USAGE } from './usage.js';

const FLAGS = {
  'max-attempts': { type: 'string' },
  agent: { type: 'string' },
  record: { type: 'string' },
  workspace: { type: 'string' },
  'clean-room': { type: 'boolean' },
  frozen: { type: 'boolean' },
  rejudge: { type: 'boolean' },
  continue: { type: 'string' },
  prompt: { type: 'string' },
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

type Parsed = ReturnType<typeof parseArgs<{ options: typeof FLAGS; allowPositionals: true }>>;

const FLAGS_OF_COMMAND: Record<string, (keyof typeof FLAGS)[]> = {
  run: ['max-attempts', 'agent', 'record', 'frozen', 'rejudge'],
  validate: ['workspace', 'clean-room', 'frozen'],
  'validate-semantic': ['workspace', 'frozen', 'rejudge'],
  clean: [],
  'agent validate': ['json'],
  'agent prepare': ['json', 'workspace'],
  'agent run': ['json', 'workspace', 'prompt'],
};

export type Command =
  | { name: 'help' }
  | { name: 'version' }
  | { name: 'clean' }
  | { name: 'spec'; specPath: string; options: JobOptions }
  | { name: 'agent'; request: AgentRequest };

function usageError(message: string): Abort {
  return new Abort('bad-spec', `${message}\n\n${USAGE}`);
}

function parseFlags(args: string[]): Parsed {
  try {
    return parseArgs({ args, options: FLAGS, allowPositionals: true });
  } catch (error) {
    throw usageError(`${messageOf(error).split('. ')[0]}.`);
  }
}

export function parseCommand(argv: string[], env: Environment): Command {
  const { values, positionals } = parseFlags(argv);
  if (values.help || positionals[0] === 'help') return { name: 'help' };
  if (values.version) return { name: 'version' };
  const words = positionals[0] === 'agent' ? 2 : 1;
  const name = positionals.slice(0, words).join(' ');
  const [target, extra] = positionals.slice(words);
  const allowed: string[] | undefined = Object.hasOwn(FLAGS_OF_COMMAND, name) ? FLAGS_OF_COMMAND[name] : undefined;
  if (!allowed) throw usageError(name ? `This version has no command "${name}".` : 'Give a command.');
  if (name === 'clean') {
    if (target !== undefined || Object.keys(values).length > 0) throw usageError('"clean" takes no argument.');
    return { name };
  }
  if (target === undefined) throw usageError(`"${name}" needs ${words === 1 ? 'the path of a spec' : 'an agent'}.`);
  if (extra !== undefined) throw usageError(`Unexpected argument "${extra}".`);
  const foreign = Object.keys(values).find((flag) => !allowed.includes(flag));
  if (foreign) throw usageError(`"${name}" does not take --${foreign} in this version.`);

  const options = jobOptions(name, values, env);
  if (words === 1) return { name: 'spec', specPath: target, options };
  const action = positionals[1] as AgentRequest['action'];
  const { prompt = '', json = false, workspace = '.' } = values;
  if (action === 'run' && !prompt.trim()) throw usageError('"agent run" needs --prompt TEXT.');
  if (!existsSync(workspace)) throw usageError(`The workspace ${workspace} is not a folder.`);
  return { name: 'agent', request: { action, target, prompt, json, workspace: path.resolve(workspace), options } };
}

function jobOptions(name: string, values: Parsed['values'], env: Environment): JobOptions {
  const options = optionsFromEnvironment(env);
  options.maxAttempts = wholeNumber('--max-attempts', values['max-attempts']) ?? options.maxAttempts;
  options.agent = { ...options.agent, agent: values.agent ?? options.agent?.agent };
  options.record = values.record && path.resolve(values.record);
  options.judging = judgingOf(values.frozen, values.rejudge) ?? options.judging;
  if (name.startsWith('validate')) {
    if (!values.workspace) throw usageError(`"${name}" needs --workspace DIR.`);
    options.validate = {
      workspace: path.resolve(values.workspace),
      cleanRoom: values['clean-room'] ?? false,
      onlySemantic: name === 'validate-semantic',
    };
  }
  return options;
}
