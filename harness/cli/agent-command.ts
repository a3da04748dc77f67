import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { StandaloneAgent } from '../operations/run-agent.js';
import { optionsFromEnvironment } from '../job/env-options.js';
import { describeUsage } from '../model/usage.js';
import { plain } from '../system/text.js';
import { readArguments, usageError } from './arguments.js';
import { cancelOnSignals } from './signals.js';

const FLAGS = { json: { type: 'boolean' }, workspace: { type: 'string' }, prompt: { type: 'string' } } as const;

export async function agentCommand(args: string[]): Promise<number> {
  const { values, positionals } = readArguments(args, FLAGS, 2);
  const [action = '', target] = positionals;
  const { prompt = '', json = false } = values;
  const workspace = path.resolve(values.workspace ?? '.');
  if (!['validate', 'prepare', 'run'].includes(action)) throw usageError('"agent" takes validate, prepare or run.');
  if (target === undefined) throw usageError(`"agent ${action}" needs an agent.`);
  if ((action === 'run') !== Boolean(prompt.trim()))
    throw usageError('--prompt TEXT is what "agent run" needs, and no other action takes it.');
  if (!existsSync(workspace)) throw usageError(`The workspace ${workspace} is not a folder.`);

  const agent = new StandaloneAgent(target, optionsFromEnvironment(process.env), process.env);
  const { provider } = agent.config;
  const print = (value: object, text: string): void =>
    console.log(json ? JSON.stringify({ formatVersion: 1, provider, ...value }, null, 2) : plain(text));

  if (action === 'validate') {
    await agent.validate();
    print({ valid: true }, `The ${provider} agent is configured correctly and installed. Its login was not tried.`);
    return 0;
  }
  if (action === 'prepare') {
    const plan = await agent.prepare(workspace);
    const rows = {
      command: JSON.stringify(plan.argv),
      folder: plan.cwd,
      variables: plan.variables.toSorted().join(' '),
      files: plan.files.join(' '),
    };
    const lines = Object.entries(rows).map(([label, value]) => `${label.padEnd(10)} ${value || '(none)'}`);
    print(plan, lines.join('\n'));
    return 0;
  }
  const result = await agent.run(prompt, realpathSync(workspace), cancelOnSignals(), (event) => {
    if (event.type === 'text') (json ? console.error : console.log)(plain(event.text));
    if (event.type === 'tool-call') console.error(plain(`> ${event.name} ${event.command ?? event.paths.join(' ')}`));
    if (event.type === 'warning') console.error(plain(`warning: ${event.message}`));
  });
  const failure = result.ending === 'finished' ? '' : `The agent ${result.summary}.\n${result.output}\n`;
  print(result, `${failure}Usage: ${describeUsage(result.usage)}`);
  return failure ? 1 : 0;
}
