import { checkId, failed, holds, idsOf, outcomeOf, type Check, type Outcome } from '../../model/check.js';
import type { Change } from '../../spec/changes.js';
import { guardsOf } from '../../store/state.js';
import { Abort } from '../../system/abort.js';
import { INSTALL_ID } from '../../tiers/commands/index.js';
import type { Replacement } from '../../workspace/history.js';
import { isDependencyFile } from '../../workspace/test-setup/file-kinds.js';
import { testSetupChanges, type TestSetupChange } from '../../workspace/test-setup/index.js';
import type { Run } from '../context.js';
import { checkVariant, SETUP_ID, withFreshCheckout, type Subject, type WrittenFiles } from './fresh-checkout.js';

/** What has been seen on a starting commit. It is kept from one attempt to the next. */
interface Seen {
  outcomes: Map<string, Outcome>;
  written: WrittenFiles;
}

const seenByRun = new WeakMap<Run['resources'], Map<string, Seen>>();

/** Runs checks on the commit from which the work on the present brief began. Each answer is found once, when asked for. */
export class StartingTree {
  /** It has no change of its own, so that only a review which demands one fails. */
  readonly subject: Subject;
  readonly #seen: Seen;
  #setupChanges: Promise<TestSetupChange[]> | undefined;
  #failingWithNewTests: Promise<Outcome[]> | undefined;

  constructor(
    private readonly run: Run,
    private readonly result: Subject,
  ) {
    const commit = run.recorder.state.current!.startCommit;
    const changes = result.changes && { ...result.changes, files: [], digests: {}, lines: new Map() };
    this.subject = { commit, changes, logs: result.logs };
    const byCommit = seenByRun.get(run.resources) ?? new Map<string, Seen>();
    this.#seen = byCommit.get(commit) ?? { outcomes: new Map(), written: new Map() };
    seenByRun.set(run.resources, byCommit.set(commit, this.#seen));
    // A recording may have been replaced since it was replayed.
    for (const { id, cost } of run.job.checks) if (cost) this.#seen.outcomes.delete(id);
    const held = guardsOf(run.recorder.state).filter(({ hasHeld }) => hasHeld);
    this.remember(
      held.map(({ id }) => outcomeOf(checkId('semantic', id), undefined, 0)),
      new Map(),
    );
  }

  /** Of the checks that have been run there. */
  get outcomes(): Outcome[] {
    return [...this.#seen.outcomes.values()];
  }

  /** What those checks wrote there. */
  get written(): WrittenFiles {
    return this.#seen.written;
  }

  changes(): Promise<Change[]> {
    return this.run.workspace.history.changes(this.subject.commit, this.result.commit);
  }

  setupChanges(): Promise<TestSetupChange[]> {
    const comparison = { from: this.subject.commit, to: this.result.commit };
    return (this.#setupChanges ??= testSetupChanges(this.run.workspace.history, this.run.job.spec, comparison));
  }

  /** Runs the checks there, tier by tier, until `isKnown` says that the rest cannot change the verdict. */
  async check(checks: Check[], isKnown: () => boolean = () => false): Promise<void> {
    const { outcomes, written } = this.#seen;
    const open = checks.filter(({ id }) => !outcomes.has(id));
    if (open.length === 0 || isKnown()) return;
    await withFreshCheckout(this.run, this.subject, 'starting tree', async (checkout) => {
      for (const tier of new Set(open.map((check) => check.tier))) {
        const ids = idsOf(open.filter((check) => check.tier === tier && !outcomes.has(check.id)));
        for (const outcome of await checkout.check(ids)) outcomes.set(outcome.id, outcome);
        if (isKnown() || outcomes.has(SETUP_ID)) break;
      }
      for (const [file, digest] of await checkout.written()) written.set(file, digest);
    });
  }

  remember(outcomes: Outcome[], written: WrittenFiles): void {
    for (const outcome of outcomes) this.#seen.outcomes.set(outcome.id, outcome);
    for (const [file, digest] of written) this.#seen.written.set(file, digest);
  }

  /** For a message alone, so a starting tree that cannot even be served ends nothing. */
  async checkIfPossible(checks: Check[]): Promise<void> {
    await this.check(checks).catch((error: unknown) => {
      if (!(error instanceof Abort) || this.run.host.signal.aborted) throw error;
    });
  }

  async commandsPass(): Promise<boolean> {
    const ids = commandIds(this.run);
    await this.check(this.run.job.checks.filter(({ id }) => ids.includes(id)));
    return ids.every((id) => this.outcomes.some((outcome) => outcome.id === id && holds(outcome)));
  }

  /** The commands that fail when the agent's tests are run on the original code. */
  failingWithNewTests(): Promise<Outcome[]> {
    return (this.#failingWithNewTests ??= this.#runNewTests());
  }

  async #runNewTests(): Promise<Outcome[]> {
    const { run, result } = this;
    const setup = await this.setupChanges();
    if (run.job.spec.commands.length === 0 || setup.every(({ kind }) => kind === 'deleted')) return [];
    const failingWith = async (replacements: Replacement[], purpose: string): Promise<Outcome[]> => {
      const outcomes = await checkVariant(run, this.subject, { purpose, replacements }, commandIds(run));
      // A failed set-up says nothing of the code.
      return outcomes.filter((outcome) => failed(outcome) && outcome.id !== SETUP_ID && outcome.id !== INSTALL_ID);
    };
    const tests = setup.map(({ apply }) => apply);
    const failing = await failingWith(tests, 'new tests');
    const dependencies = (await this.changes()).filter(({ file }) => isDependencyFile(file));
    if (failing.length === 0 || dependencies.length === 0) return failing;
    // A test that only lacks its new test library proves nothing.
    const newer = dependencies.map(({ file }) => ({ file, from: result.commit }));
    const confirmed = await failingWith([...tests, ...newer], 'new tests and packages');
    return confirmed.filter(({ id }) => idsOf(failing).includes(id));
  }
}

export function commandIds({ job }: Pick<Run, 'job'>): string[] {
  return job.spec.commands.map(({ name }) => checkId('command', name));
}
