import {
  evidenceOf,
  failed,
  holds,
  ORIGINAL_TESTS_ID,
  outcomeOf,
  type Defect,
  type Outcome,
} from '../../model/check.js';
import type { TestChange } from '../../model/results.js';
import { NOTES_FILE, TEST_CHANGES_FILE } from '../../model/workspace-layout.js';
import { clip, firstFew, firstLines, indent, plain } from '../../system/text.js';
import { testSetupChanges, type TestSetupChange } from '../../workspace/test-setup/index.js';
import { readAgentNote } from '../agent/note.js';
import { forAgent } from '../prompts/hide-checks.js';
import { usersFiles } from '../files/user-edits.js';
import type { Run } from '../context.js';
import { excusedChanges, withoutFirstSetup } from './allowed-test-changes.js';
import { runCommandsOn, type Subject } from './fresh-checkout.js';
import type { StartingTree } from './starting-tree.js';

const MAX_DIFF_BYTES = 200_000;

export interface OriginalTests {
  outcome: Outcome;
  /** Whether the commands pass with every original test and script as it was. */
  haveHeld: boolean;
  /** Set if a person must approve the result. */
  testChange?: TestChange;
}

/** Runs the original tests, scripts and check configuration on the new code, if the agent has changed any. */
export async function checkOriginalTests(run: Run, subject: Subject, start: StartingTree): Promise<OriginalTests> {
  const { history, spec } = run;
  const startedAt = performance.now();
  const outcome = (defect?: Defect, warning?: string): Outcome => ({
    ...outcomeOf(ORIGINAL_TESTS_ID, defect, performance.now() - startedAt),
    warning,
  });
  const revert = async (changes: TestSetupChange[], purpose: string): Promise<[string, Outcome[]]> => {
    const replacements = changes.map((change) => change.revert);
    const commit = await history.variantOf(subject.commit, replacements);
    // The clean room has just passed that very tree.
    const isSame = (await history.treeOf(commit)) === (await history.treeOf(subject.commit));
    return [commit, isSame ? [] : await runCommandsOn(run, { ...subject, commit }, purpose)];
  };

  const comparison = { from: originalCommit(run), to: subject.commit, origins: await usersFiles(run) };
  let changes = await withoutFirstSetup(run, comparison, await testSetupChanges(history, spec, comparison));
  if (changes.length === 0) return { outcome: outcome(), haveHeld: true };
  let [reverted, outcomes] = await revert(changes, 'original tests');
  if (outcomes.every(holds)) return { outcome: outcome(), haveHeld: true };

  const excused = await excusedChanges(run, {
    changes,
    commit: subject.commit,
    failures: outcomes.filter(failed),
    start,
  });
  if (excused.length > 0) {
    changes = changes.filter((change) => !excused.includes(change));
    [reverted, outcomes] = await revert(changes, 'original and added tests');
    const edited = excused.filter(({ kind }) => kind !== 'added').map(({ file }) => file);
    const warning = `The commands fail without the agent's changes to these files, which were taken for added tests or replaced placeholders: ${firstFew(edited, 10)}.`;
    if (outcomes.every(holds))
      return { outcome: outcome(undefined, edited.length > 0 ? warning : undefined), haveHeld: edited.length === 0 };
  }

  const differing = await history.changes(reverted, subject.commit);
  const reason = reasonOfAgent(run);
  if (!reason) {
    const listed = differing.map(({ kind, file }) => `${kind}: ${file}`);
    const explain = (failures: Outcome[]): string => describeFailure(listed, comparison.from, failures);
    const failures = outcomes.filter(failed);
    const message = 'The commands pass only with the changes to the tests, scripts or check configuration.';
    const defect = {
      message,
      details: explain(failures),
      detailsForAgent: explain(forAgent(failures, run.job.checks)),
    };
    return { outcome: outcome(defect), haveHeld: false };
  }
  const files = differing.map(({ file }) => file);
  const diff = clip(run.redactor.redact(plain(await history.patch(reverted, subject.commit))), MAX_DIFF_BYTES);
  const warning = `The original tests fail on the new code. The agent gave a reason for its change to ${firstFew(files, 10)}.`;
  return { outcome: outcome(undefined, warning), haveHeld: false, testChange: { files, reason, diff } };
}

/** Once a person has approved a change to the tests, those are the originals. */
function originalCommit({ journal }: Run): string {
  const { rounds, approvals, seeded } = journal.state;
  const approved = rounds.findLast(
    ({ tree, validation }) => validation.testChange && approvals.some((approval) => approval.tree === tree),
  );
  return approved?.commit ?? seeded!.baseCommit;
}

/** An agent that was asked for a reason, and answered with a message and no change, has given one too. */
function reasonOfAgent(run: Run): string | undefined {
  const { attempts, rounds } = run.journal.state;
  const { turn } = attempts.at(-1) ?? {};
  const asked = rounds.findLast(({ at }) => turn && at <= turn.at);
  const wasAsked = asked?.validation.outcomes.some((each) => each.id === ORIGINAL_TESTS_ID && failed(each));
  const isAnswer = wasAsked && turn?.ending === 'finished' && turn.files.every((file) => file === NOTES_FILE);
  return readAgentNote(run, TEST_CHANGES_FILE) ?? ((isAnswer && turn.lastWords.trim()) || undefined);
}

function describeFailure(changes: string[], original: string, failures: Outcome[]): string {
  return [
    firstLines(changes, 30),
    `Undo these changes (\`git diff ${original.slice(0, 12)} -- FILE\` shows each), and make the code pass. If the task needs them, keep them and write why in ${TEST_CHANGES_FILE}: a person will then be asked to approve them.`,
    'With the originals, this fails on the new code:',
    ...failures.map((failure) => `${failure.id}\n${indent(evidenceOf(failure), 2)}`),
  ].join('\n\n');
}
