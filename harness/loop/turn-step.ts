import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { latestOutcomes } from '../report/state.js';
import { CLEAN_ROOM_ID, earnsRepair, type Outcome } from '../spec/check.js';
import { BLOCKED_FILE } from '../spec/workspace-layout.js';
import { infrastructure } from '../system/abort.js';
import { remove } from '../system/scratch.js';
import { clip, plain } from '../system/text.js';
import { recordTurn } from '../workspace/recording.js';
import { vendorContext } from '../workspace/vendor.js';
import { askAgent } from './ask-agent.js';
import { Audit } from './audit.js';
import { forAgent } from './conceal.js';
import { describeFailures } from './failure-list.js';
import { modelFor } from './next-step.js';
import type { Run } from './run.js';
import { snapshot } from './survey.js';

/** Gives the agent one turn, and commits what it left. */
export async function takeTurn(run: Run, role: 'generator' | 'repair', text: string): Promise<void> {
  const { spec, workspace, history, journal } = run;
  const { attempt, state } = journal;
  journal.phase(role === 'generator' ? 'generating' : 'repairing');

  const before = await snapshot(run);
  const failures = forAgent(latestOutcomes(state), run.job.checks).filter(earnsRepair);
  const evidence = failures.flatMap(({ attachments = [] }) => attachments.map((attachment) => attachment.path));
  const prompt = run.redactor.redact(text);
  const promptFile = run.path('prompts', `${role}-attempt-${attempt}.txt`);
  writeFileSync(promptFile, prompt);
  await remove(path.join(workspace, BLOCKED_FILE));
  await vendorContext(spec, workspace, {
    skills: run.path('cache', 'skills'),
    failures: failures.length > 0 ? describeFailures(failures, Infinity) : undefined,
  });

  const log = run.path('logs', `${role}-attempt-${attempt}.log`);
  const home = run.homeFor(spec.generator);
  const allowed = [promptFile, run.path('cache', 'generator'), ...evidence, ...(home ? [home] : [])];
  const audit = new Audit({
    workspace,
    home: home ?? homedir(),
    allowed,
    forbiddenCommands: spec.constraints.forbiddenCommands,
  });
  journal.record({ type: 'turn-started', promptFile });
  const { output, ...result } = await askAgent(run, {
    role: 'generator',
    config: spec.generator,
    turn: {
      prompt,
      promptFile,
      workspace,
      log,
      model: modelFor(spec.generator, state),
      resume: state.attempts.at(-1)?.turn?.session,
    },
    visible: evidence,
    audit,
  });

  mkdirSync(workspace, { recursive: true });
  const known = run.redactor.size;
  const tree = await snapshot(run);
  // The agent printed these secrets before the scan could know of them.
  if (run.redactor.size > known && existsSync(log)) await run.redactor.redactFile(log);
  const changed = tree !== before;
  const blocked = readBlockedReason(run);
  if (result.ending === 'crashed' && !changed && blocked === undefined) {
    const remedy = `Check that it is logged in and has quota. Its full output is in ${log}.`;
    throw infrastructure(`The agent ${result.summary} and changed nothing.`, remedy, output);
  }
  if (result.ending !== 'finished') journal.warn(`The agent ${result.summary}.`);
  const commit = await history.commit(tree, `Attempt ${attempt}`);
  journal.record({ type: 'turn-finished', commit, changed, blocked, ...run.redactor.redactValues(result) });
  await history.lendTo(workspace);
  if (run.job.record) await record(run, run.job.record, { before, tree, failures, isBlocked: blocked !== undefined });
}

/** Giving up counts only with a reason. */
function readBlockedReason({ workspace, redactor }: Run): string | undefined {
  const file = path.join(workspace, BLOCKED_FILE);
  if (!existsSync(file) || !lstatSync(file).isFile()) return undefined;
  return clip(redactor.redact(plain(readFileSync(file, 'utf8')).trim()), 4000) || undefined;
}

async function record(
  run: Run,
  recording: string,
  turn: { before: string; tree: string; failures: Outcome[]; isBlocked: boolean },
): Promise<void> {
  const { provider, model } = run.spec.generator;
  const changes = await run.history.changes(turn.before, turn.tree);
  if (turn.isBlocked) changes.push({ file: BLOCKED_FILE, kind: 'added' });
  // A recording has no secret or ignored file, so a replay need not fail the checks that such a file failed.
  const answers = turn.failures
    .map(({ id }) => id)
    .filter((id) => id !== CLEAN_ROOM_ID && !/^(secret-|forbidden-file:)/.test(id));
  const description = `Recorded from ${provider}${model ? ` (${model})` : ''}.`;
  recordTurn(path.join(recording, String(run.journal.attempt)), run.workspace, { description, answers, changes });
}
