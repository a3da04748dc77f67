import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { optionsFromEnvironment } from '../job/env-options.js';
import { describeUsage } from '../model/usage.js';
import { StandaloneAgent } from '../operations/run-agent.js';
import { usageError } from '../system/abort.js';
import { plain } from '../system/text.js';
import type { agentPrepare, agentRun, agentValidate, Flags } from './commands.js';
import { cancelOnSignals } from './signals.js';

export async function validateAgent(config: string, { json }: Flags<typeof agentValidate>): Promise<number> {
  const agent = agentOf(config);
  await agent.validate();
  const text = `The ${agent.config.provider} agent is configured correctly and installed. Its login was not tried.`;
  console.log(json ? asJson(agent, { valid: true }) : text);
  return 0;
}

export async function prepareAgent(config: string, { workspace, json }: Flags<typeof agentPrepare>): Promise<number> {
  const folder = existing(workspace);
  const agent = agentOf(config);
  const plan = await agent.prepare(folder);
  const rows = {
    command: JSON.stringify(plan.argv),
    folder: plan.cwd,
    variables: plan.variables.toSorted().join(' '),
    files: plan.files.join(' '),
  };
  const lines = Object.entries(rows).map(([label, value]) => `${label.padEnd(10)} ${value || '(none)'}`);
  console.log(json ? asJson(agent, plan) : plain(lines.join('\n')));
  return 0;
}

export async function runAgent(config: string, { prompt, workspace, json }: Flags<typeof agentRun>): Promise<number> {
  if (!prompt.trim()) throw usageError('--prompt is empty.');
  const folder = realpathSync(existing(workspace));
  const agent = agentOf(config);
  const result = await agent.run(prompt, folder, cancelOnSignals(), (event) => {
    if (event.type === 'text') (json ? console.error : console.log)(plain(event.text));
    if (event.type === 'tool-call') console.error(plain(`> ${event.name} ${event.command ?? event.paths.join(' ')}`));
    if (event.type === 'warning') console.error(plain(`warning: ${event.message}`));
  });
  const failure = result.ending === 'finished' ? '' : `The agent ${result.summary}.\n${result.output}\n`;
  console.log(json ? asJson(agent, result) : plain(`${failure}Usage: ${describeUsage(result.usage)}`));
  return failure ? 1 : 0;
}

function agentOf(config: string): StandaloneAgent {
  return new StandaloneAgent(config, optionsFromEnvironment(process.env), process.env);
}

function existing(workspace: string): string {
  const folder = path.resolve(workspace);
  if (!existsSync(folder)) throw usageError(`The workspace ${folder} is not a folder.`);
  return folder;
}

function asJson({ config: { provider } }: StandaloneAgent, value: object): string {
  return JSON.stringify({ formatVersion: 1, provider, ...value }, null, 2);
}
