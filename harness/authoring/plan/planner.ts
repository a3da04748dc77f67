// A planner outside any run.
import type { z } from 'zod';
import { redactorFor } from '../../job/environments.js';
import type { JobOptions } from '../../job/job.js';
import { invented } from '../../loop/planner/assertion.js';
import { askPlanner, projectAt } from '../../loop/planner/tools.js';
import { UNKNOWN_USAGE, type Usage } from '../../model/usage.js';
import { StandaloneAgent } from '../../operations/run-agent.js';
import type { AgentConfig } from '../../spec/schemas/agent.js';
import type { Spec } from '../../spec/spec.js';
import { withheldMatcher } from '../../spec/withheld.js';
import type { Environment } from '../../system/environment.js';
import { withScratch } from '../../system/scratch.js';
import { firstFew, indent } from '../../system/text.js';
import { usersGit } from '../../workspace/git.js';
import type { PlannedUsers } from './schema.js';

export interface Planner {
  /** The project's own, which a plan builds on. */
  recipe: Spec;
  config: AgentConfig;
  options: JobOptions;
  env: Environment;
  signal: AbortSignal;
}

interface Request<Plan> {
  prompt: string;
  brief: string;
  schema: z.ZodType<Plan>;
  mistakesIn(plan: Plan): string[];
}

type AnyPlan = PlannedUsers & { assertions: { route?: string }[]; routes?: { path: string }[] };

export async function ask<Plan extends AnyPlan>(
  { recipe, config, options, env, signal }: Planner,
  { prompt, brief, schema, mistakesIn }: Request<Plan>,
): Promise<{ plan: Plan; usage: Usage }> {
  const project = await projectAt(usersGit(recipe.root, env), 'HEAD', withheldMatcher(recipe));
  const owner = { ...recipe, generator: config };
  const agent = new StandaloneAgent(owner, options, env);
  const redactor = redactorFor(env, owner);
  let usage = UNKNOWN_USAGE;
  const plan = await askPlanner({
    project,
    redactor,
    schema,
    mistakesIn: async (planned) => [...(await invented(namesIn(planned), brief, project)), ...mistakesIn(planned)],
    ask: (mcp) =>
      withScratch('planner', async (folder) => {
        const result = await agent.run(redactor.redact(prompt), folder, signal, () => {}, mcp);
        signal.throwIfAborted();
        usage = result.usage;
        return result;
      }),
  });
  return { plan, usage };
}

function namesIn({ assertions, routes = [], users }: AnyPlan): (string | undefined)[] {
  return [
    ...assertions.map(({ route }) => route),
    ...routes.map(({ path }) => path),
    ...Object.values(users).flatMap(({ login }) => [login.path, login.click, ...Object.keys(login.fill)]),
  ];
}

export function describeRecipe({ commands, smoke, users = {}, reset }: Spec): string {
  const pages = (smoke?.routes ?? []).filter(({ hidden }) => !hidden).map(({ path }) => path);
  const lines = [
    `Commands: ${
      commands
        .filter(({ hidden }) => !hidden)
        .map(({ command }) => command)
        .join('; ') || 'none'
    }`,
    `Server: ${smoke?.server.command}`,
    `Pages today: ${firstFew(pages, 30) || 'none'}`,
    `Users: ${Object.keys(users).join(', ') || 'none'}`,
    `Reset: ${reset?.command ?? 'none'}`,
  ];
  return indent(lines.join('\n'));
}
