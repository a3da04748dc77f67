import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent, AgentSession, Turn, TurnResult } from '../../agents/agent.js';
import { ProviderBusy } from '../../agents/provider-busy.js';
import { agentEnvironment } from '../../job/environments.js';
import type { Job } from '../../job/job.js';
import { describeUsage } from '../../model/usage.js';
import type { AgentConfig } from '../../spec/schemas/agent.js';
import type { Role } from '../../store/events.js';
import type { Environment } from '../../system/environment.js';
import { makeSocketScratch, remove } from '../../system/scratch.js';
import { duration } from '../../system/text.js';
import { seedFolder } from '../../spec/withheld.js';
import { shielded } from '../../workspace/shield.js';
import type { LoopHost } from '../host.js';
import type { Recorder } from '../recorder.js';
import type { Activity } from './activity.js';
import type { Audit } from './audit.js';
import { agentOf, requireAgent } from './create.js';
import { TurnMonitor } from './monitor.js';
import { manifestAbove, sandboxFor } from '../../job/agent-sandbox.js';

const DEFAULT_PROVIDER_WAIT_MS = 10 * 60_000;
const FIRST_WAIT_MS = 2000;
const LONGEST_WAIT_MS = 120_000;
const GO_ON =
  "Your model's provider was unavailable for a while. Go on from where you were; what you wrote is still there.";

export type Answer = TurnResult & { lastWords: string };

export interface Question {
  role: Role;
  config: AgentConfig;
  turn: Pick<
    Turn,
    'prompt' | 'promptFile' | 'workspace' | 'log' | 'model' | 'resume' | 'mcp' | 'checkTool' | 'receipt'
  >;
  /** Files outside its workspace that a sandboxed agent may read. */
  visible: string[];
  audit?: Audit;
  activity?: Activity;
  env?: Environment;
}

/** A run's generators and its judge. */
export class Agents {
  readonly #agents = new Map<AgentConfig, Agent>();
  readonly #homes = new Map<AgentConfig, string>();

  constructor(
    private readonly job: Job,
    private readonly recorder: Recorder,
    private readonly host: LoopHost,
  ) {}

  /** Aborts if the agent cannot run on this machine. */
  probe(config: AgentConfig): Promise<void> {
    return requireAgent(this.#agentFor(config), config, agentEnvironment(this.host.env, this.job.spec));
  }

  /** An isolated agent's HOME. It lasts from turn to turn, since the conversation to resume is kept there. */
  homeFor(config: AgentConfig): string | undefined {
    if (config.isolate && !this.#homes.has(config)) this.#homes.set(config, makeSocketScratch('home'));
    return this.#homes.get(config);
  }

  /** Every prompt is redacted here, on its way to the run directory and the agent. */
  savePrompt(name: string, text: string): Pick<Turn, 'prompt' | 'promptFile' | 'log'> {
    const { recorder } = this;
    // No argument can hold a NUL, which a template or a check's own text may have.
    const [prompt, promptFile] = [
      recorder.redactor.redact(text.replaceAll('\0', '')),
      recorder.path('prompts', `${name}.txt`),
    ];
    writeFileSync(promptFile, prompt);
    return { prompt, promptFile, log: recorder.path('logs', `${name}.log`) };
  }

  /** Has an agent work. While its provider is busy, it waits and then resumes the conversation. */
  async ask(question: Question): Promise<Answer> {
    const { recorder, host } = this;
    let { turn } = question;
    let leftMs = question.config.providerWaitMs ?? DEFAULT_PROVIDER_WAIT_MS;
    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
      try {
        return await this.#askOnce({ ...question, turn });
      } catch (error) {
        if (!(error instanceof ProviderBusy) || leftMs <= 0) throw error;
        // A limit at a run's very first call is most often a plan's, and the user who is still there should hear of it.
        if (error.reason === 'rate-limit' && !error.session && recorder.state.agentCalls.length === 1) throw error;
        const ms = Math.min(waitMs, leftMs);
        leftMs -= ms;
        recorder.note(`${error.message.split('\n')[0]} Trying again in ${duration(ms)}.`);
        await sleep(ms, undefined, { signal: host.signal });
        const name = `${path.parse(question.turn.promptFile).name}-resumed`;
        const { prompt, promptFile } = this.savePrompt(name, `${question.turn.prompt}\n${GO_ON}\n`);
        turn = { ...turn, prompt, promptFile, resume: error.session ?? turn.resume };
      }
    }
  }

  /** Contains the agent as its configuration asks. What it used is recorded however the call ends. */
  async #askOnce(question: Question): Promise<Answer> {
    const { role, config, turn, visible, audit, activity, env } = question;
    const { job, recorder, host } = this;
    const monitor = new TurnMonitor(job.spec.budget, recorder, host, audit, activity);
    const startedAt = performance.now();
    let interrupted: true | undefined;
    let session: AgentSession | undefined;
    let result: Omit<TurnResult, 'durationMs'>;
    try {
      result = await this.#agentFor(config).work({
        ...turn,
        attempt: recorder.attempt,
        stateFolder: recorder.path('cache', role),
        env: shielded({ ...agentEnvironment(host.env, job.spec), ...env }, turn.workspace, seedFolder(job.spec)),
        passEnv: [...(config.passEnv ?? []), ...Object.keys(env ?? {})],
        home: this.homeFor(config),
        sandbox: config.sandbox
          ? sandboxFor(job.spec, [turn.promptFile, manifestAbove(turn.workspace), ...visible], host.env)
          : undefined,
        redactor: recorder.redactor,
        signal: AbortSignal.any([host.signal, monitor.overBudget]),
        onEvent: (event) => monitor.observe(event),
      });
    } catch (error) {
      if (host.signal.aborted || !monitor.overBudget.aborted) {
        interrupted = true;
        if (error instanceof ProviderBusy) session = error.session;
        throw error;
      }
      const summary = `was stopped at ${String(monitor.overBudget.reason)}`;
      result = { ending: 'stopped', summary, exitCode: null, output: '' };
    } finally {
      monitor.close();
      const { usage, model: modelUsed } = monitor;
      const findings = audit?.findings ?? null;
      const call = { role, provider: config.provider, model: turn.model, modelUsed, usage, log: turn.log };
      recorder.record({ type: 'agent-used', ...call, findings, interrupted, session });
      recorder.turnUsage = undefined;
      for (const warning of [...monitor.warnings, ...(findings ?? []).slice(0, 5).map(({ message }) => message)])
        recorder.warn(warning);
      if (usage.inputTokens) recorder.note(`${role}: ${describeUsage(usage)}`);
    }
    return { ...result, durationMs: Math.round(performance.now() - startedAt), lastWords: monitor.lastWords };
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#homes.values()].map(remove));
  }

  #agentFor(config: AgentConfig): Agent {
    const agent = this.#agents.get(config) ?? agentOf(config, this.job.spec, this.job.agentIdleMs);
    this.#agents.set(config, agent);
    return agent;
  }
}
