import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Agent } from '../agents/agent.js';
import { latestOutcomes } from '../report/state.js';
import { failed } from '../spec/check.js';
import { BLOCKED_FILE } from '../spec/workspace-layout.js';
import { infrastructure } from '../system/abort.js';
import { confineGit } from '../system/environment.js';
import { remove } from '../system/scratch.js';
import { clip, plain } from '../system/text.js';
import { vendorContext } from '../workspace/vendor.js';
import { agentEnvironment } from './environments.js';
import { describeFailures } from './failure-list.js';
import type { Run } from './run.js';

/** Gives the agent one turn, and commits what it left. */
export async function takeTurn(run: Run, agent: Agent, role: 'generator' | 'repair', text: string): Promise<void> {
  const { spec, workspace, history, journal, redactor } = run;
  const { attempt } = journal;
  journal.phase(role === 'generator' ? 'generating' : 'repairing');

  const before = await run.snapshot();
  const prompt = redactor.redact(text);
  const promptFile = run.path('prompts', `${role}-attempt-${attempt}.txt`);
  writeFileSync(promptFile, prompt);
  const failures = latestOutcomes(journal.state).filter(failed);
  await vendorContext(spec, workspace, failures.length > 0 ? describeFailures(failures, Infinity) : undefined);
  await remove(path.join(workspace, BLOCKED_FILE));

  journal.record({ type: 'turn-started', promptFile });
  const log = run.path('logs', `${role}-attempt-${attempt}.log`);
  const {
    output,
    session: _,
    ...result
  } = await agent.work({
    attempt,
    prompt,
    promptFile,
    workspace,
    log,
    env: confineGit(agentEnvironment(run.surroundings.env, spec), workspace),
    redactor,
    signal: run.surroundings.signal,
    stateFolder: run.path('cache', 'agent'),
    onEvent: (event) => event.type === 'text' && journal.activity(event.text),
  });

  mkdirSync(workspace, { recursive: true });
  const tree = await run.snapshot();
  const changed = tree !== before;
  const blocked = readBlockedReason(run);
  if (result.ending === 'crashed' && !changed && blocked === undefined) {
    const remedy = `Check that it is logged in and has quota. Its full output is in ${log}.`;
    throw infrastructure(`The agent ${result.summary} and changed nothing.`, remedy, output);
  }
  if (result.ending !== 'finished') journal.warn(`In attempt ${attempt} the agent ${result.summary}.`);
  const commit = await history.commit(tree, `Attempt ${attempt}`);
  journal.record({
    type: 'turn-finished',
    commit,
    changed,
    blocked,
    ...result,
    durationMs: Math.round(result.durationMs),
  });
  await history.lendTo(workspace);
}

/** Giving up counts only with a reason. */
function readBlockedReason({ workspace, redactor }: Run): string | undefined {
  const file = path.join(workspace, BLOCKED_FILE);
  if (!existsSync(file) || !lstatSync(file).isFile()) return undefined;
  return clip(redactor.redact(plain(readFileSync(file, 'utf8')).trim()), 4000) || undefined;
}
