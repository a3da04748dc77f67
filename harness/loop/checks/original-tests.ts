import type { History } from '../../workspace/history.js';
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
import { pathMatcher } from '../../spec/parse/path-pattern.js';
import type { RunState } from '../../store/state.js';
import { firstFew, firstLines, indent } from '../../system/text.js';
import { testSetupChanges, type TestSetupChange } from '../../workspace/test-setup/index.js';
import type { Run } from '../context.js';
import { usersFiles } from '../files/user-edits.js';
import type { RunWorkspace } from '../files/workspace.js';
import { forAgent } from '../prompts/hide-checks.js';
import { excusedChanges, weakeningChanges, withoutFirstSetup } from './allowed-test-changes.js';
import { withFreshCheckout, type Subject } from './fresh-checkout.js';
import { commandIds, type StartingTree } from './starting-tree.js';

const MAX_DIFF_BYTES = 200_000;
const BRANCH_REMEDY = 'Read these changes. If they are meant, check again with --allow-test-changes.';

export interface OriginalTests {
  outcome: Outcome;
  /** Whether the commands pass with every original test and script as it was. */
  haveHeld: boolean;
  /** Set if a person must approve the result. */
  testChange?: TestChange;
}

/** Changes that need a reason, and the failures that they hide, if any. */
interface Objection {
  changes: TestSetupChange[];
  failures: Outcome[];
}

/** Runs the original tests, scripts and check configuration on the new code, if the agent has changed any. */
export async function checkOriginalTests(run: Run, subject: Subject, start: StartingTree): Promise<OriginalTests> {
  const { job, recorder, workspace } = run;
  const { history } = workspace;
  const startedAt = performance.now();
  const outcome = (defect?: Defect, warning?: string): Outcome => ({
    ...outcomeOf(ORIGINAL_TESTS_ID, defect, performance.now() - startedAt),
    warning,
  });
  if (job.changedChecks?.length) {
    const message = 'The branch changes the checks by which it is judged.';
    return { outcome: outcome({ message, details: describe(job.changedChecks, BRANCH_REMEDY, []) }), haveHeld: false };
  }
  const { accepted, seeded, edits } = recorder.state;
  const from = accepted?.commit ?? seeded!.baseCommit;
  const laterEdits = edits.filter(({ at }) => at > (accepted?.at ?? ''));
  const comparison = { from, to: subject.commit, origins: await usersFiles(history, from, laterEdits) };
  const all = await withoutFirstSetup(run, comparison, await testSetupChanges(history, job.spec, comparison));
  const mayChange = pathMatcher(job.spec.allowTestChanges ?? []);
  const guarded = all.filter(({ file }) => !mayChange(file));
  const { objection, warning, hasReplaced } = await examine(run, subject, start, guarded);
  const haveHeld = !objection?.failures.length && !hasReplaced && guarded.length === all.length;
  if (!objection) return { outcome: outcome(undefined, warning), haveHeld };

  const reverted = await withReverted(history, subject.commit, objection.changes);
  const differing = await history.changes(reverted, subject.commit);
  const reason = reasonOfAgent(workspace, recorder.state);
  if (!reason) {
    const listed = differing.map(({ kind, file }) => `${kind}: ${file}`);
    const message =
      objection.failures.length > 0
        ? 'The commands pass only with the changes to the tests, scripts or check configuration.'
        : 'Tests or scripts were removed, skipped or weakened, and no new test fails without the change.';
    const details = describe(listed, job.branch ? BRANCH_REMEDY : remedyForAgent(from), objection.failures);
    const detailsForAgent = describe(listed, remedyForAgent(from), forAgent(objection.failures, job.checks));
    return { outcome: outcome({ message, details, detailsForAgent }), haveHeld };
  }
  const files = differing.map(({ file }) => file);
  const diff = recorder.redactor.excerpt(await history.patch(reverted, subject.commit), MAX_DIFF_BYTES);
  const needsApproval = `The agent gave a reason for its change to the original tests: ${firstFew(files, 10)}.`;
  return { outcome: outcome(undefined, needsApproval), haveHeld, testChange: { files, reason, diff } };
}

async function examine(
  run: Run,
  subject: Subject,
  start: StartingTree,
  changes: TestSetupChange[],
): Promise<{ objection?: Objection; warning?: string; hasReplaced?: boolean }> {
  const { history } = run.workspace;
  const failuresWithout = async (reverted: TestSetupChange[], purpose: string): Promise<Outcome[]> => {
    if (reverted.length === 0) return [];
    const commit = await withReverted(history, subject.commit, reverted);
    // The clean room has just passed that very tree.
    if ((await history.treeOf(commit)) === (await history.treeOf(subject.commit))) return [];
    const tryOnce = (): Promise<Outcome[]> =>
      withFreshCheckout(run, { ...subject, commit }, purpose, ({ check }) => check(commandIds(run)));
    let outcomes = await tryOnce();
    // One of the originals may be flaky.
    if (run.job.spec.retryFailures && outcomes.some(failed)) outcomes = await tryOnce();
    const unmet = outcomes.filter((each) => !holds(each));
    return unmet.some(failed) ? unmet.filter(failed) : unmet;
  };
  let failures = await failuresWithout(changes, 'original tests');
  let rest = changes;
  const excused = failures.length > 0 ? await excusedChanges(changes, failures, start) : undefined;
  const { harmless = [], replaced = [] } = excused ?? {};
  if (harmless.length + replaced.length > 0) {
    rest = changes.filter((change) => !harmless.includes(change) && !replaced.includes(change));
    failures = await failuresWithout(rest, 'original and added tests');
  }
  if (failures.length > 0) return { objection: { changes: rest, failures } };

  const weakened = weakeningChanges(rest);
  const hasReplaced = replaced.length > 0;
  // New tests that fail on the original code show that the commands still check something.
  if (weakened.length > 0 && (await start.failingWithNewTests()).length === 0)
    return { objection: { changes: weakened, failures }, hasReplaced };
  const files = [...replaced, ...weakened].map(({ file }) => file);
  const warning = `The agent replaced or removed original tests or scripts in ${firstFew(files, 10)}.`;
  return { warning: files.length > 0 ? warning : undefined, hasReplaced };
}

function withReverted(history: History, commit: string, changes: TestSetupChange[]): Promise<string> {
  const replacements = changes.map(({ revert }) => revert);
  return history.variantOf(commit, replacements);
}

/** An agent that was asked for a reason, and answered with a message and no change, has given one too. */
function reasonOfAgent(workspace: RunWorkspace, { attempts, validations }: RunState): string | undefined {
  const { turn } = attempts.at(-1) ?? {};
  const asked = validations.findLast(({ at }) => turn && at <= turn.at);
  const wasAsked = asked?.validation.outcomes.some((each) => each.id === ORIGINAL_TESTS_ID && failed(each));
  const isAnswer = wasAsked && turn?.ending === 'finished' && turn.files.every((file) => file === NOTES_FILE);
  return workspace.readNote(TEST_CHANGES_FILE) ?? ((isAnswer && turn.lastWords.trim()) || undefined);
}

function describe(changes: string[], remedy: string, failures: Outcome[]): string {
  return [
    firstLines(changes, 30),
    remedy,
    ...failures.map(
      (each) => `With the originals, ${each.id} fails:\n${indent(evidenceOf({ ...each, attachments: [] }), 2)}`,
    ),
  ].join('\n\n');
}

function remedyForAgent(original: string): string {
  return `Undo these changes (\`git diff ${original.slice(0, 12)} -- FILE\` shows each), and make the code pass. If the task needs them, keep them and write why in ${TEST_CHANGES_FILE}: a person will then be asked to approve them.`;
}
