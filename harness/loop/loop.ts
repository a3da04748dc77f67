import type { Ending } from '../report/events.js';
import type { Verdict } from '../report/verdict.js';
import { hasJudge, isCurrent } from '../spec/recordings.js';
import type { AgentConfig } from '../spec/schemas/agent.js';
import { Abort } from '../system/abort.js';
import { requireFreePort } from '../tiers/routes/dev-server.js';
import { gatherSkills } from '../workspace/skills.js';
import { requireAgent } from './agent-setup.js';
import { closeChain, openChain } from './chain-steps.js';
import { check } from './check-step.js';
import { agentEnvironment } from './environments.js';
import type { Job } from './job.js';
import { nextStep } from './next-step.js';
import { generatorPrompt } from './prompts.js';
import { Run } from './run.js';
import { seed } from './seed-step.js';
import type { Surroundings } from './surroundings.js';
import { takeTurn } from './turn-step.js';

/** Takes a run from wherever its event log stands to its end. */
export async function runLoop(job: Job, directory: string, surroundings: Surroundings): Promise<Verdict> {
  const run = new Run(job, directory, surroundings);
  if (run.journal.isEmpty) begin(run);
  surroundings.onWarning((message) => run.journal.warn(message));
  const ending = await drive(run).catch((error: unknown) => endingOf(surroundings.signal.reason ?? error));
  await closeChain(run);
  await run.close();
  const report = run.journal.finish(ending);
  return { ending: report.ending, outcomes: report.checks, report };
}

async function drive(run: Run): Promise<Ending> {
  await probe(run);
  await openChain(run);
  for (;;) {
    run.surroundings.signal.throwIfAborted();
    const step = nextStep(run.journal.state, run.spec.budget);
    if ('attempt' in step) run.journal.attempt = step.attempt;
    switch (step.kind) {
      case 'seed':
        await seed(run);
        break;
      case 'generate':
        await takeTurn(run, 'generator', generatorPrompt(run.job));
        break;
      case 'check':
        await check(run);
        break;
      case 'repair':
        await takeTurn(run, 'repair', step.prompt);
        break;
      case 'finish':
        return step.ending;
    }
  }
}

function begin({ job, spec, journal, directory, workspace }: Run): void {
  journal.record({
    type: 'run-started',
    mode: job.validate ? 'validate' : 'run',
    specPath: spec.file,
    runDirectory: directory,
    workspace,
    maxAttempts: job.maxAttempts,
    checkIds: job.checks.map(({ id }) => id),
  });
  for (const caveat of job.caveats) journal.warn(caveat);
}

/** Finds what is wrong with the machine before an agent is paid. */
async function probe(run: Run): Promise<void> {
  const { spec, job } = run;
  run.journal.phase('starting');
  if (!job.validate) {
    await probeAgent(run, spec.generator);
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
  if (!spec.smoke) return;
  await requireFreePort(spec.smoke.server);
  if (!job.validate) await run.warm.prepare(spec, run.hostFor(run.workspace).env);
}

async function probeAgent(run: Run, config: AgentConfig): Promise<void> {
  await requireAgent(run.agentFor(config), config, agentEnvironment(run.surroundings.env, run.spec));
}

function endingOf(error: unknown): Ending {
  if (error instanceof Abort) return { kind: error.code, message: error.message };
  // The stack goes to the loop's own log, not to the user's terminal.
  console.error(error);
  return {
    kind: 'infrastructure',
    message: `The harness met an error of its own: ${String(error)}\nThe run's logs/harness.log has the details.`,
  };
}
