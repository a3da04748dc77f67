import { isCurrent } from '../../spec/resources/recordings.js';
import { remove } from '../../system/scratch.js';
import { requireFreePort } from '../../tiers/routes/dev-server.js';
import { gatherSkills } from '../../workspace/skills.js';
import { requireCodeSandbox } from '../../job/code-sandbox.js';
import { requireCleanRoom } from '../checks/fresh-checkout.js';
import type { Run } from '../context.js';

/** Finds what is wrong with the machine before an agent is paid. */
export async function checkPrerequisites(run: Run): Promise<void> {
  const { job, recorder, workspace, agents, resources } = run;
  const { spec } = job;
  const generators = job.branch ? [] : [spec.generator, spec.escalation.generator];
  const planner = job.judging === 'frozen' ? undefined : spec.planner;
  for (const config of [...generators, planner]) if (config) await agents.probe(config);
  const [skills, log] = [recorder.path('cache', 'skills'), recorder.path('logs', 'skills.log')];
  const { sandbox, ...host } = resources.hostFor(workspace.folder);
  requireCodeSandbox(sandbox, host.env);
  await remove(skills);
  await gatherSkills(job.skills, spec.root, skills, { ...host, log });
  await requireCleanRoom();
  await requireJudge(run);
  await requirePort(run);
  await resources.warm.prepare(spec, host.env);
  // A branch has no turn during which it could start.
  if (job.branch) resources.warm.routes.start(spec.smoke, host);
}

/** Where recordings cover the contract, as in CI, the judge need not even be installed. */
export async function requireJudge({
  job,
  agents,
  resources,
}: Pick<Run, 'job' | 'agents' | 'resources'>): Promise<void> {
  const { spec, judging } = job;
  const isRecorded = spec.contract?.assertions.every((each) => isCurrent(resources.recordings.get(each.id), each));
  const isJudged = job.checks.some(({ tier }) => tier === 'semantic');
  if (spec.validator && isJudged && judging !== 'frozen' && ((judging ?? 'replay') !== 'replay' || !isRecorded))
    await agents.probe(spec.validator);
}

export async function requirePort({ job: { spec }, resources }: Pick<Run, 'job' | 'resources'>): Promise<void> {
  if (!spec.smoke) return;
  await resources.warm.server.stop();
  await requireFreePort(spec.smoke.server);
}
