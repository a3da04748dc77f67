import { hasJudge, isCurrent } from '../../spec/resources/recordings.js';
import type { AgentConfig } from '../../spec/schemas/agent.js';
import { remove } from '../../system/scratch.js';
import { requireFreePort } from '../../tiers/routes/dev-server.js';
import { gatherSkills } from '../../workspace/skills.js';
import { requireAgent } from '../agent/create.js';
import { agentEnvironment } from '../../job/environments.js';
import type { Run } from '../context.js';

/** Finds what is wrong with the machine before an agent is paid. */
export async function probe(run: Run): Promise<void> {
  const { wholeJob: job } = run;
  const { spec } = job;
  if (!job.validate) {
    for (const config of [spec.generator, spec.escalation.generator]) if (config) await probeAgent(run, config);
    await remove(run.path('cache', 'skills'));
    await gatherSkills(job.skills, spec.root, run.path('cache', 'skills'), {
      ...run.hostFor(run.workspace),
      log: run.path('logs', 'skills.log'),
    });
  }
  // Where recordings cover the contract, as in CI, the judge need not even be installed.
  const isRecorded = spec.contract?.assertions.every((assertion) =>
    isCurrent(run.recordings.get(assertion.id), assertion),
  );
  if (spec.validator && hasJudge(spec) && job.judging !== 'frozen' && (job.judging === 'rejudge' || !isRecorded))
    await probeAgent(run, spec.validator);
  // In watch mode, the port may be taken by our own server.
  if (!spec.smoke || job.validate?.onSave) return;
  await run.warm.stopServer();
  await requireFreePort(spec.smoke.server);
  if (!job.validate) await run.warm.prepare(spec, run.hostFor(run.workspace).env);
}

async function probeAgent(run: Run, config: AgentConfig): Promise<void> {
  await requireAgent(run.agentFor(config), config, agentEnvironment(run.surroundings.env, run.spec));
}
