import type { Turn, TurnResult } from '../../agents/agent.js';
import type { Role } from '../../store/events.js';
import type { AgentConfig } from '../../spec/schemas/agent.js';
import { describeUsage } from '../../model/usage.js';
import { confineGit, type Environment } from '../../system/environment.js';
import type { Activity } from './activity.js';
import type { Audit } from './audit.js';
import { sandboxFor } from './sandbox.js';
import { agentEnvironment } from '../../job/environments.js';
import type { Run } from '../context.js';
import { TurnWatch } from './monitor.js';

export interface Question {
  role: Role;
  config: AgentConfig;
  turn: Pick<Turn, 'prompt' | 'promptFile' | 'workspace' | 'log' | 'model' | 'resume' | 'mcp' | 'receipt'>;
  /** Files outside its workspace that a sandboxed agent may read. */
  visible: string[];
  audit?: Audit;
  activity?: Activity;
  env?: Environment;
}

/** Has an agent work, contained as its configuration asks. What it used is recorded however the turn ends. */
export async function askAgent(
  run: Run,
  { role, config, turn, visible, audit, activity, env }: Question,
): Promise<TurnResult & { lastWords: string }> {
  const { spec, journal, surroundings } = run;
  const watch = new TurnWatch(run, audit, activity);
  const startedAt = performance.now();
  const durationMs = (): number => Math.round(performance.now() - startedAt);
  let interrupted: true | undefined;
  try {
    const result = await run.agentFor(config).work({
      ...turn,
      attempt: journal.attempt,
      stateFolder: run.path('cache', role),
      env: confineGit({ ...agentEnvironment(surroundings.env, spec), ...env }, turn.workspace),
      passEnv: config.passEnv,
      home: run.homeFor(config),
      sandbox: config.sandbox ? sandboxFor(spec, [turn.promptFile, ...visible], surroundings.env) : undefined,
      redactor: run.redactor,
      signal: AbortSignal.any([surroundings.signal, watch.overBudget]),
      onEvent: (event) => watch.observe(event),
    });
    return {
      ...result,
      summary: run.redactor.redact(result.summary),
      durationMs: durationMs(),
      lastWords: watch.lastWords,
    };
  } catch (error) {
    if (surroundings.signal.aborted || !watch.overBudget.aborted) {
      interrupted = true;
      throw error;
    }
    const summary = `was stopped at ${String(watch.overBudget.reason)}`;
    return {
      ending: 'stopped',
      summary,
      exitCode: null,
      durationMs: durationMs(),
      output: '',
      lastWords: watch.lastWords,
    };
  } finally {
    watch.close();
    const { usage } = watch;
    const findings = audit?.findings ?? null;
    journal.record({
      type: 'agent-used',
      role,
      provider: config.provider,
      model: turn.model,
      modelUsed: watch.model,
      usage,
      log: turn.log,
      findings,
      interrupted,
    });
    journal.turnUsage = undefined;
    for (const warning of [...watch.warnings, ...(findings ?? []).slice(0, 5).map(({ message }) => message)])
      journal.warn(warning);
    if (usage.inputTokens) journal.note(`${role}: ${describeUsage(usage)}`);
  }
}
