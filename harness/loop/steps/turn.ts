import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { latestOutcomes } from '../../store/state.js';
import { CLEAN_ROOM_ID, earnsRepair, PROOF_ID, type Outcome } from '../../model/check.js';
import { BLOCKED_FILE, TEST_CHANGES_FILE } from '../../model/workspace-layout.js';
import { infrastructure } from '../../system/abort.js';
import { remove } from '../../system/scratch.js';
import { recordTurn } from '../../workspace/recording.js';
import { vendorContext } from '../../workspace/vendor.js';
import { Activity } from '../agent/activity.js';
import { readAgentNote } from '../agent/note.js';
import { askAgent } from '../agent/invoke.js';
import { Audit } from '../agent/audit.js';
import { forAgent } from '../prompts/hide-checks.js';
import { MAX_FILES_LISTED } from '../files/user-edits.js';
import { describeFailures } from '../prompts/failure-list.js';
import { modelFor } from '../stall-detection.js';
import { opensLaterCycle, TURN_AGAIN } from '../prompts/index.js';
import type { Run } from '../context.js';
import { snapshot, survey } from '../files/snapshot.js';

/** The agent's process leaves this behind if it finishes, whether or not we live to see it. */
export function receiptFile(run: Run): string {
  return run.path('cache', 'turn-receipt');
}

function failuresToMend(run: Run): Outcome[] {
  return forAgent(latestOutcomes(run.journal.state), run.job.checks).filter(earnsRepair);
}

/** Gives the agent one turn, and commits what it left. */
export async function takeTurn(run: Run, role: 'generator' | 'repair', text: string): Promise<void> {
  const { spec, workspace, journal, generator: config } = run;
  const { attempt, cycle, state } = journal;
  journal.phase(role === 'generator' ? 'generating' : 'repairing');

  await run.warm.stopServer();
  const tree = await snapshot(run);
  const failures = failuresToMend(run);
  const evidence = failures.flatMap(({ attachments = [] }) => attachments.map((attachment) => attachment.path));
  const isAgain = state.openTurn !== undefined && state.openTurn.first.tree !== tree;
  const prompt = run.redactor.redact(isAgain ? `${text}\n${TURN_AGAIN}\n` : text);
  const name = `${opensLaterCycle(state) ? `continue-cycle-${cycle}` : role}-attempt-${attempt}`;
  const [promptFile, log] = [run.path('prompts', `${name}.txt`), run.path('logs', `${name}.log`)];
  writeFileSync(promptFile, prompt);
  for (const file of [path.join(workspace, BLOCKED_FILE), receiptFile(run)]) await remove(file);
  await vendorContext(spec, workspace, {
    skills: run.path('cache', 'skills'),
    failures: failures.length > 0 ? describeFailures(failures, Infinity) : undefined,
  });

  const home = run.homeFor(config);
  const audit = new Audit({
    workspace,
    home: home ?? homedir(),
    allowed: [promptFile, run.path('cache', 'generator'), ...evidence, ...(home ? [home] : [])],
    forbiddenCommands: spec.constraints.forbiddenCommands,
  });
  const activity = new Activity();
  const model = modelFor(config, state.leg);
  const earlier = state.leg?.attempts.at(-1);
  // A stronger agent starts afresh: the conversation that stalled would only lead it the same way.
  const isSameAgent = earlier?.started.provider === config.provider && state.leg?.escalated?.attempt !== earlier.number;
  const resume = isSameAgent ? earlier.turn.session : undefined;
  journal.record({ type: 'turn-started', promptFile, log, provider: config.provider, model, tree });
  const { output, ...result } = await askAgent(run, {
    role: 'generator',
    config,
    turn: { prompt, promptFile, workspace, log, model, resume, receipt: receiptFile(run) },
    visible: evidence,
    audit,
    activity,
  });
  // The agent's words stay out of the log until the scan of its files has found the secrets that they may hold.
  journal.record({ type: 'turn-returned', ...result, summary: result.ending, lastWords: '' });
  await commitTurn(run, { ...result, output, activity });
}

interface Said {
  summary: string;
  lastWords: string;
  output: string;
  activity: Activity;
}

/** Commits the turn whose agent has returned. `said` is lost if the harness died in between. */
export async function commitTurn(run: Run, said?: Said): Promise<void> {
  const { workspace, history, journal } = run;
  const { first, latest, returned } = journal.state.openTurn!;
  const { ending, summary, exitCode, durationMs, lastWords, session } = { ...returned!, ...said };
  mkdirSync(workspace, { recursive: true });
  const known = run.redactor.size;
  const tree = await snapshot(run);
  // The agent printed these secrets before the scan could know of them.
  if ((run.redactor.size > known || !said) && existsSync(latest.log)) await run.redactor.redactFile(latest.log);
  const blocked = readAgentNote(run, BLOCKED_FILE);
  if (ending === 'crashed' && tree === latest.tree && blocked === undefined) {
    const remedy = `Check that it is logged in and has quota. Its full output is in ${latest.log}.`;
    throw infrastructure(`The agent ${summary} and changed nothing.`, remedy, said?.output);
  }
  if (ending !== 'finished') journal.warn(`The agent ${summary}.`);
  const changed = tree !== first.tree;
  if (!changed && blocked === undefined) journal.warn(`Attempt ${journal.attempt} changed nothing.`);
  if (run.job.record) await record(run, run.job.record, { before: first.tree, tree, isBlocked: blocked !== undefined });
  const files = (await history.changes(first.tree, tree)).slice(0, MAX_FILES_LISTED).map(({ file }) => file);
  const commit = await history.commit(tree, `Attempt ${journal.attempt}`);
  const result = run.redactor.redactValues({ ending, summary, exitCode, durationMs, lastWords, session });
  const activity = said?.activity.entries((text) => run.redactor.redact(text)) ?? [];
  journal.record({ type: 'turn-finished', commit, changed, files, activity, blocked, ...result });
  await history.lendTo(workspace);
}

async function record(
  run: Run,
  recording: string,
  turn: { before: string; tree: string; isBlocked: boolean },
): Promise<void> {
  const { provider, model } = run.generator;
  // A recording is copied from the workspace, where these still hold their keys.
  const { keyed } = await survey(run);
  const changes = (await run.history.changes(turn.before, turn.tree)).filter(
    ({ file, kind }) => kind === 'deleted' || !keyed.includes(file),
  );
  if (turn.isBlocked) changes.push({ file: BLOCKED_FILE, kind: 'added' });
  if (readAgentNote(run, TEST_CHANGES_FILE)) changes.push({ file: TEST_CHANGES_FILE, kind: 'added' });
  // A recording has no secret or ignored file, so a replay need not fail the checks that such a file failed.
  const answers = failuresToMend(run)
    .map(({ id }) => id)
    .filter((id) => id !== CLEAN_ROOM_ID && id !== PROOF_ID && !/^(secret-|forbidden-file:)/.test(id));
  const description = `Recorded from ${provider}${model ? ` (${model})` : ''}.`;
  recordTurn(path.join(recording, String(run.journal.attempt)), run.workspace, { description, answers, changes });
}
