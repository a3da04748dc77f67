import { appendFileSync, cpSync, existsSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import path from 'node:path';
import { failureHeading } from '../model/check.js';
import { NOTHING_USED } from '../model/usage.js';
import { badSpec, type Problem } from '../spec/parse/problems.js';
import { loadTurns, TURN_FILES_FOLDER, type RecordedTurn } from '../spec/resources/turns.js';
import type { ReplayAgentConfig } from '../spec/schemas/agent.js';
import { infrastructure } from '../system/abort.js';
import { readDisk } from '../system/disk.js';
import { isInside } from '../system/scratch.js';
import type { Agent, Turn, TurnResult } from './agent.js';

/** An agent that plays back recorded turns. It needs no model and no key. */
export function replayAgent({ turns: recording }: ReplayAgentConfig): Agent {
  const problems: Problem[] = [];
  const turns = loadTurns(recording, problems);
  if (problems.length > 0) throw badSpec(problems);
  return {
    probe: () => Promise.resolve(),
    plan: ({ workspace }) => Promise.resolve({ argv: [], cwd: workspace, variables: [], files: [] }),

    async work(turn): Promise<TurnResult> {
      const startedAt = performance.now();
      const recorded = turns[turn.attempt - 1];
      if (!recorded) {
        throw infrastructure(
          `The recording in ${recording} has no turn ${turn.attempt}.`,
          'Record another turn, or lower "maxAttempts".',
        );
      }
      requireAnsweredFailures(recorded, turn);
      apply(recorded, turn);
      turn.onEvent({ type: 'usage', usage: NOTHING_USED });
      const durationMs = performance.now() - startedAt;
      return { ending: 'finished', summary: 'finished', exitCode: 0, durationMs, output: '' };
    },
  };
}

function requireAnsweredFailures({ answers, folder }: RecordedTurn, { prompt }: Turn): void {
  const lines = new Set(prompt.split('\n'));
  const lacking = answers.filter((id) => !lines.has(failureHeading(id)));
  if (lacking.length === 0) return;
  throw infrastructure(
    `The recorded turn ${folder} refuses the prompt, which does not report these as failing: ${lacking.join(', ')}.`,
    'The checks or the earlier turns have changed since it was recorded. Update the turn or its "answers".',
  );
}

function apply(recorded: RecordedTurn, turn: Turn): void {
  mkdirSync(path.dirname(turn.log), { recursive: true });
  const say = (text: string): void => {
    appendFileSync(turn.log, `${turn.redactor.redact(text)}\n`);
    turn.onEvent({ type: 'text', text });
  };
  if (recorded.description) say(recorded.description);
  for (const file of recorded.delete) {
    say(`delete ${file}`);
    rmSync(targetOf(file, turn.workspace), { recursive: true, force: true });
  }
  const source = path.join(recorded.folder, TURN_FILES_FOLDER);
  for (const [file, { kind }] of readDisk(source)) {
    if (kind === 'folder') continue;
    say(`write ${file}`);
    const target = targetOf(file, turn.workspace);
    rmSync(target, { recursive: true, force: true });
    cpSync(path.join(source, file), target, { verbatimSymlinks: true });
  }
}

/** A linked folder must not lead a turn's writes out of the workspace. */
function targetOf(file: string, workspace: string): string {
  const target = path.join(workspace, file);
  let folder = path.dirname(target);
  while (!existsSync(folder)) folder = path.dirname(folder);
  if (isInside(workspace, realpathSync(folder))) return target;
  throw infrastructure(`The recorded file ${file} is behind a link that leaves the workspace.`, 'Remove the link.');
}
