import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Turn } from '../../agents/agent.js';
import { CLEAN_ROOM_ID, earnsRepair, PROOF_ID, type Outcome } from '../../model/check.js';
import { BLOCKED_FILE, DISPUTES_FILE, TEST_CHANGES_FILE } from '../../model/workspace-layout.js';
import type { AgentConfig } from '../../spec/schemas/agent.js';
import type { Spec } from '../../spec/spec.js';
import { latestOutcomes, type RunState } from '../../store/state.js';
import { infrastructure } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';
import { remove } from '../../system/scratch.js';
import { recordTurn } from '../../workspace/recording.js';
import { vendorContext } from '../../workspace/vendor.js';
import { Activity } from '../agent/activity.js';
import type { Answer } from '../agent/agents.js';
import { Audit } from '../agent/audit.js';
import { withCheckTool } from '../agent/check-tool.js';
import { disputableIds, readDisputes } from '../agent/disputes.js';
import { servicesStartOnSeed } from '../checks/seed-services.js';
import type { Run } from '../context.js';
import { MAX_FILES_LISTED } from '../files/user-edits.js';
import { vendorFailures } from '../prompts/failure-list.js';
import { forAgent } from '../prompts/hide-checks.js';
import { opensLaterCycle, TURN_AGAIN } from '../prompts/index.js';
import type { Recorder } from '../recorder.js';
import { modelFor } from '../stall-detection.js';

type Context = Pick<Run, 'job' | 'recorder' | 'workspace'>;

function generatorOf({ generator, escalation }: Spec, { current }: RunState): AgentConfig {
  return (current?.escalated && escalation.generator) ?? generator;
}

/** The agent's process leaves this behind if it finishes, even if the harness has died by then. */
export function receiptFile(recorder: Recorder): string {
  return recorder.path('cache', 'turn-receipt');
}

function failuresToFix({ job, recorder }: Context): Outcome[] {
  return forAgent(latestOutcomes(recorder.state), job.checks).filter(earnsRepair);
}

/** Gives the agent one turn, and commits what it left. */
export async function takeTurn(run: Run, role: 'generator' | 'repair', text: string): Promise<void> {
  const { job, recorder, workspace, agents, resources } = run;
  const { spec } = job;
  const { attempt, cycle, state } = recorder;
  const config = generatorOf(spec, state);
  recorder.phase(role === 'generator' ? 'generating' : 'repairing');

  await resources.warm.server.stop();
  resources.warm.routes.start(spec.smoke, resources.hostFor(workspace.folder));
  const tree = await workspace.snapshot();
  const failures = failuresToFix(run);
  const evidence = failures.flatMap(({ attachments = [] }) => attachments.map((attachment) => attachment.path));
  const isAgain = state.openTurn !== undefined && state.openTurn.first.tree !== tree;
  const name = `${opensLaterCycle(state) ? `continue-cycle-${cycle}` : role}-attempt-${attempt}`;
  const { prompt, promptFile, log } = agents.savePrompt(name, isAgain ? `${text}\n${TURN_AGAIN}\n` : text);
  const notes = [BLOCKED_FILE, DISPUTES_FILE].map((file) => path.join(workspace.folder, file));
  for (const file of [...notes, receiptFile(recorder)]) await remove(file);
  await vendorContext(spec, workspace.folder, recorder.path('cache', 'skills'));
  await vendorFailures(workspace.folder, failures);

  const home = agents.homeFor(config);
  const audit = new Audit({
    workspace: workspace.folder,
    home: home ?? homedir(),
    allowed: [promptFile, recorder.path('cache', 'generator'), ...evidence, ...(home ? [home] : [])],
    forbiddenCommands: spec.constraints.forbiddenCommands,
  });
  const activity = new Activity();
  const model = modelFor(config, state.current);
  const earlier = state.current?.attempts.at(-1);
  // A stronger agent starts afresh: the conversation that stalled would only lead it the same way.
  const isSameAgent =
    earlier?.started.provider === config.provider && state.current?.escalated?.attempt !== earlier.number;
  const cutOff = state.openTurn?.latest.provider === config.provider ? state.openTurn.session : undefined;
  const resume = cutOff ?? (isSameAgent ? earlier.turn.session : undefined);
  const turn = { prompt, promptFile, workspace: workspace.folder, log, model, resume, receipt: receiptFile(recorder) };
  const work = async (env: Environment, checkTool: Turn['checkTool']): Promise<Answer> => {
    recorder.record({ type: 'turn-started', promptFile, log, provider: config.provider, model, tree });
    const question = { role: 'generator', config, visible: evidence, audit, activity, env } as const;
    const answer = await agents.ask({ ...question, turn: { ...turn, checkTool } });
    // The agent's words stay out of the log until the scan of its files has found the secrets that they may hold.
    const { output: _printed, ...returned } = answer;
    recorder.record({ type: 'turn-returned', ...returned, summary: returned.ending, lastWords: '' });
    return answer;
  };
  const knownSecrets = recorder.redactor.size;
  const { output, ...result } = await resources.withServices(
    { cwd: workspace.folder, logs: recorder.path('logs', name), servicesStartOnSeed: () => servicesStartOnSeed(run) },
    (env) => withCheckTool(run, name, (checkTool) => work(env, checkTool)),
  );
  await commitTurn(run, { ...result, printed: output, activity, knownSecrets });
}

interface TurnOutput {
  summary: string;
  lastWords: string;
  printed: string;
  activity: Activity;
  /** How many secrets were known when the turn began. */
  knownSecrets: number;
}

/** Commits the turn whose agent has returned. `output` is lost if the harness died in between. */
export async function commitTurn(run: Context, output?: TurnOutput): Promise<void> {
  const { job, recorder, workspace } = run;
  const { history } = workspace;
  const { redactor } = recorder;
  const { first, latest, returned } = recorder.state.openTurn!;
  const { ending, summary, exitCode, durationMs, lastWords, session } = { ...returned!, ...output };
  mkdirSync(workspace.folder, { recursive: true });
  const tree = await workspace.snapshot();
  // The agent printed these secrets before the scan could know of them.
  if ((!output || redactor.size > output.knownSecrets) && existsSync(latest.log)) await redactor.redactFile(latest.log);
  const blocked = workspace.readNote(BLOCKED_FILE);
  if (ending === 'crashed' && tree === latest.tree && blocked === undefined) {
    const remedy = `Check that it is logged in and has quota. Its full output is in ${latest.log}.`;
    throw infrastructure(`The agent ${summary} and changed nothing.`, remedy, output?.printed);
  }
  if (ending !== 'finished') recorder.warn(`The agent ${summary}.`);
  const changed = tree !== first.tree;
  const disputable = disputableIds(job, recorder.state, latestOutcomes(recorder.state));
  const ids = job.spec.contract?.assertions.map(({ id }) => id) ?? [];
  const written = readDisputes(workspace.readNote(DISPUTES_FILE) ?? '', ids).filter(({ id }) =>
    disputable.includes(id),
  );
  const disputes = written.length > 0 ? written : undefined;
  if (!changed && blocked === undefined && !disputes) recorder.warn(`Attempt ${recorder.attempt} changed nothing.`);
  if (job.record) await saveRecording(run, job.record, { before: first.tree, tree, isBlocked: blocked !== undefined });
  const files = (await history.changes(first.tree, tree)).slice(0, MAX_FILES_LISTED).map(({ file }) => file);
  const commit = await history.commit(tree, `Attempt ${recorder.attempt}`);
  const result = { ending, summary, exitCode, durationMs, lastWords, session };
  const activity = output?.activity.entries(redactor) ?? [];
  recorder.record({ type: 'turn-finished', commit, changed, files, activity, blocked, disputes, ...result });
  await history.copyGitInto(workspace.folder);
}

async function saveRecording(
  run: Context,
  recording: string,
  turn: { before: string; tree: string; isBlocked: boolean },
): Promise<void> {
  const { job, recorder, workspace } = run;
  const { provider, model } = generatorOf(job.spec, recorder.state);
  // A recording is copied from the workspace, where these still hold their keys.
  const { keyed } = workspace.scan(await workspace.shippedFiles());
  const changes = (await workspace.history.changes(turn.before, turn.tree)).filter(
    ({ file, kind }) => kind === 'deleted' || !keyed.includes(file),
  );
  if (turn.isBlocked) changes.push({ file: BLOCKED_FILE, kind: 'added' });
  for (const file of [TEST_CHANGES_FILE, DISPUTES_FILE])
    if (workspace.readNote(file)) changes.push({ file, kind: 'added' });
  // A recording has no secret or ignored file, so a replay need not fail the checks that such a file failed.
  const unrepeatable = job.checks.filter(({ seesUncommitted }) => seesUncommitted).map(({ id }) => id);
  const answers = failuresToFix(run)
    .map(({ id }) => id)
    .filter((id) => ![CLEAN_ROOM_ID, PROOF_ID, ...unrepeatable].includes(id));
  const description = `Recorded from ${provider}${model ? ` (${model})` : ''}.`;
  recordTurn(path.join(recording, String(recorder.attempt)), workspace.folder, { description, answers, changes });
}
