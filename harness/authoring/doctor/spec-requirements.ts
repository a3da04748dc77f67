import { agentEnvironment, checksEnvironment, redactorFor } from '../../job/environments.js';
import type { JobOptions } from '../../job/job.js';
import { agentOf, requireAgent } from '../../loop/agent/create.js';
import { requireSandbox } from '../../job/agent-sandbox.js';
import { StandaloneAgent } from '../../operations/run-agent.js';
import { pluginsOf } from '../../plugins/index.js';
import { hasJudge, isCurrent, loadRecordings } from '../../spec/resources/recordings.js';
import type { AgentConfig } from '../../spec/schemas/agent.js';
import type { Spec } from '../../spec/spec.js';
import { infrastructure } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';
import { withScratch } from '../../system/scratch.js';
import { requirePrograms } from '../../tiers/programs.js';
import { requireFreePort } from '../../tiers/routes/dev-server.js';
import { needsBrowser, Warm } from '../../tiers/warm.js';
import { asWarning, diagnose, type Diagnosis } from './diagnosis.js';

export interface DoctorContext {
  env: Environment;
  signal: AbortSignal;
  options: JobOptions;
  askAgent: boolean;
  askLedger: boolean;
}

/** What a run of this spec would probe before it starts. */
export async function* diagnoseRequirements(spec: Spec, context: DoctorContext): AsyncGenerator<Diagnosis> {
  const env = checksEnvironment(context.env, spec);
  const { smoke, validator } = spec;
  const services = Object.values(spec.services ?? {}).flatMap(({ command }) => (command ? [{ command }] : []));
  const commands = [spec.seed?.preflight ?? [], services, spec.baseline, spec.commands, smoke?.server ?? []].flat();
  if (commands.length > 0) {
    const lines = commands.map(({ command }) => command);
    yield await diagnose('programs', () => {
      requirePrograms(lines, env);
      return 'those that its commands start with are on PATH';
    });
  }
  if (spec.sandbox) {
    yield await diagnose('sandbox', () => {
      requireSandbox(env);
      return 'bubblewrap runs';
    });
  }
  if (smoke) {
    yield await diagnose('port', () => requireFreePort(smoke.server).then(() => `${smoke.server.url} is free`));
  }
  if (needsBrowser(spec)) {
    const warm = new Warm();
    yield await diagnose('browser', () =>
      warm.prepare(spec, env).then(() => 'Chromium starts, and takes every selector'),
    ).finally(() => warm.close());
  }

  const cells = Object.values(spec.matrix.agents);
  for (const agent of cells.length > 0 ? cells : [spec.generator])
    yield await diagnoseAgent('agent', agent, spec, context);
  if (spec.escalation.generator) yield await diagnoseAgent('escalation', spec.escalation.generator, spec, context);
  if (validator && hasJudge(spec)) {
    const recordings = loadRecordings(spec, []);
    const isRecorded = spec.contract?.assertions.every((each) => isCurrent(recordings.get(each.id), each));
    const diagnosis = await diagnoseAgent('judge', validator, spec, context);
    yield isRecorded ? asWarning(diagnosis) : diagnosis;
  }
  if (context.askAgent && spec.generator.provider !== 'replay')
    yield await diagnose('login', () => testLogin(spec, context));
  const host = { ...context, redactor: redactorFor(context.env, spec), mayConnect: context.askLedger };
  const probes = pluginsOf(spec).flatMap((plugin) => Object.entries(plugin.probes?.(spec, host) ?? {}));
  for (const [subject, probe] of probes) yield await diagnose(subject, probe);
}

function diagnoseAgent(subject: string, config: AgentConfig, spec: Spec, context: DoctorContext): Promise<Diagnosis> {
  const { env, options, askAgent } = context;
  return diagnose(subject, async () => {
    await requireAgent(agentOf(config, spec, options.agentIdleMs), config, agentEnvironment(env, spec));
    if (config.provider === 'replay') return 'a replay, which needs no model';
    return `${config.command ?? config.provider} is installed${subject === 'agent' && !askAgent ? '; --ask-agent tries its login' : ''}`;
  });
}

async function testLogin(spec: Spec, { env, signal, options }: DoctorContext): Promise<string> {
  const prompt = 'Reply with the word "ready". Use no tool.';
  const agent = new StandaloneAgent(spec.file, options, env);
  const { ending, summary, output } = await withScratch('doctor', (folder) =>
    agent.run(prompt, folder, signal, () => {}),
  );
  if (ending === 'finished') return 'the agent answered a prompt';
  throw infrastructure(`The agent ${summary}.`, 'Run it by hand, and log in.', output);
}
