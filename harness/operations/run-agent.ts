import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Agent, AgentEvent, AgentPlan, Turn, TurnResult } from '../agents/agent.js';
import { overrideAgent } from '../job/agent-override.js';
import { agentEnvironment, redactorFor } from '../job/environments.js';
import type { JobOptions } from '../job/job.js';
import { agentOf, requireAgent } from '../loop/agent/create.js';
import { UNKNOWN_USAGE, type Usage } from '../model/usage.js';
import { loadSpec } from '../spec/load.js';
import { readDocument } from '../spec/parse/document.js';
import { badSpec, type Problem } from '../spec/parse/problems.js';
import { parseDocument } from '../spec/parse/validate.js';
import { agentSchema, type AgentConfig } from '../spec/schemas/agent.js';
import type { Spec } from '../spec/spec.js';
import type { Environment } from '../system/environment.js';
import { makeSocketScratch, withScratch } from '../system/scratch.js';

type Owner = Pick<Spec, 'root' | 'generator'> & { inputs: string[] };

/** An agent outside any run, for `harness agent` and `harness plan`. */
export class StandaloneAgent {
  readonly config: AgentConfig;
  readonly #owner: Owner;

  /** `target` is a spec, a YAML file of one agent's keys, or whatever `--agent` takes. */
  constructor(
    target: string | Owner,
    private readonly options: JobOptions,
    private readonly env: Environment,
  ) {
    this.#owner = typeof target === 'string' ? ownerNamed(target, options) : target;
    this.config = this.#owner.generator;
  }

  async validate(): Promise<void> {
    await requireAgent(this.#agent(), this.config, agentEnvironment(this.env, this.#owner));
  }

  async prepare(workspace: string): Promise<AgentPlan> {
    const turn = this.#turn('<prompt>', workspace, '<scratch>', new AbortController().signal, () => {});
    return turn.redactor.redactValues(await this.#agent().plan(turn));
  }

  async run(
    prompt: string,
    workspace: string,
    signal: AbortSignal,
    onEvent: (event: AgentEvent) => void,
    mcp?: Turn['mcp'],
  ): Promise<TurnResult & { usage: Usage }> {
    await this.validate();
    const work = async (scratch: string): Promise<TurnResult & { usage: Usage }> => {
      let usage = UNKNOWN_USAGE;
      const turn: Turn = this.#turn(prompt, workspace, scratch, signal, (event) => {
        if (event.type === 'usage') usage = event.usage;
        onEvent(turn.redactor.redactValues(event));
      });
      writeFileSync(turn.promptFile, prompt);
      mkdirSync(workspace, { recursive: true });
      return turn.redactor.redactValues({ ...(await this.#agent().work({ ...turn, mcp })), usage });
    };
    // It holds the agent's isolated home, where an agent may listen on a socket.
    return withScratch('agent', work, makeSocketScratch);
  }

  #agent(): Agent {
    return agentOf(this.config, this.#owner, this.options.agentIdleMs);
  }

  #turn(prompt: string, workspace: string, scratch: string, signal: AbortSignal, onEvent: Turn['onEvent']): Turn {
    const { model, isolate, sandbox } = this.config;
    return {
      attempt: 1,
      prompt,
      promptFile: path.join(scratch, 'prompt.txt'),
      workspace,
      log: path.join(scratch, 'agent.log'),
      stateFolder: path.join(scratch, 'state'),
      env: agentEnvironment(this.env, this.#owner),
      passEnv: this.config.passEnv,
      model,
      home: isolate ? path.join(scratch, 'home') : undefined,
      sandbox: sandbox ? { hidden: this.#owner.inputs, visible: [] } : undefined,
      redactor: redactorFor(this.env, this.#owner),
      signal,
      onEvent,
    };
  }
}

function ownerNamed(target: string, { agent }: JobOptions): Owner {
  const isFile = /\.ya?ml$/i.test(target);
  const owner = isFile
    ? readOwner(path.resolve(target))
    : { root: process.cwd(), generator: agentSchema('.').parse({}), inputs: [] };
  return { ...owner, generator: overrideAgent(owner.generator, isFile ? agent : { ...agent, agent: target }) };
}

function readOwner(file: string): Owner {
  const problems: Problem[] = [];
  const data = readDocument(file, 'yaml', problems);
  const isAgentFile = data && Object.keys(data).some((key) => /^(provider|command|turns)$/i.test(key));
  const root = path.dirname(file);
  const generator = isAgentFile ? parseDocument(agentSchema(root), data, problems) : undefined;
  const loaded =
    isAgentFile || !data ? { spec: generator && { root, generator, inputs: [] }, problems } : loadSpec(file);
  if (!loaded.spec || loaded.problems.length > 0) throw badSpec(loaded.problems);
  return loaded.spec;
}
