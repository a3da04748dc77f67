import { realpathSync } from 'node:fs';
import type { JobOptions } from '../loop/job.js';
import { LoneAgent } from '../loop/lone-agent.js';
import { describeUsage } from '../spec/usage.js';
import { plain } from '../system/text.js';
import { cancelOnSignals } from './signals.js';

export interface AgentRequest {
  action: 'validate' | 'prepare' | 'run';
  target: string;
  workspace: string;
  prompt: string;
  json: boolean;
  options: JobOptions;
}

export async function agentCommand({
  action,
  target,
  workspace,
  prompt,
  json,
  options,
}: AgentRequest): Promise<number> {
  const agent = new LoneAgent(target, options, process.env);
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
    print(
      plan,
      Object.entries(rows)
        .map(([label, value]) => `${label.padEnd(10)} ${value || '(none)'}`)
        .join('\n'),
    );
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
