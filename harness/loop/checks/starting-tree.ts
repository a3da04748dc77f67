import type { Change } from '../../spec/changes.js';
import { failed, holds, type Outcome, type TierName } from '../../model/check.js';
import { chainOf } from '../../spec/signer.js';
import { cleanRoomSetup } from '../../spec/spec.js';
import { NOTES_FILE } from '../../model/workspace-layout.js';
import { INSTALL_ID } from '../../tiers/commands/index.js';
import type { Replacement } from '../../workspace/history.js';
import { isDependencyFile } from '../../workspace/test-setup/file-kinds.js';
import { testSetupChanges, type TestSetupChange } from '../../workspace/test-setup/index.js';
import type { Run } from '../context.js';
import { runCommandsOn, SETUP_ID, withFreshCheckout, type Subject } from './fresh-checkout.js';

/** A failed set-up says nothing of the code, and neither do the agent's notes. */
function failingIds(outcomes: Outcome[]): string[] {
  return outcomes
    .filter(failed)
    .map(({ id }) => id)
    .filter((id) => id !== SETUP_ID && !id.includes(NOTES_FILE));
}

/** Runs checks on the code from which the work on the present brief began. Each costly answer is found once. */
export class StartingTree {
  #setupChanges: Promise<TestSetupChange[]> | undefined;
  #commandsPass: Promise<boolean> | undefined;
  #failingWithNewTests: Promise<string[]> | undefined;

  constructor(
    private readonly run: Run,
    private readonly result: Subject,
  ) {}

  get commit(): string {
    return this.run.recorder.state.current!.startCommit;
  }

  changes(): Promise<Change[]> {
    return this.run.workspace.history.changes(this.commit, this.result.commit);
  }

  setupChanges(): Promise<TestSetupChange[]> {
    const [{ history }, { spec }] = [this.run.workspace, this.run.job];
    return (this.#setupChanges ??= testSetupChanges(history, spec, { from: this.commit, to: this.result.commit }));
  }

  /** The Tier 0 checks that fail there. This runs no command. */
  async failingFileChecks(): Promise<string[]> {
    const { static: rules, review, skill } = this.run.job.spec;
    const demands = [...rules.fileAssertions.required, ...rules.textAssertions, ...rules.jsonAssertions, ...review];
    if (demands.length === 0 && !skill) return [];
    const checkFiles = (subject: Subject): Promise<Outcome[]> =>
      withFreshCheckout(this.run, subject, 'starting tree', (checkout) => checkout.checkFiles());
    const failing = failingIds(await checkFiles(this.#subject()));
    if (failing.length === 0 || cleanRoomSetup(this.run.job.spec).length === 0) return failing;
    // A check on an ignored file that the set-up writes fails without it, on any commit.
    const passing = (await checkFiles(this.result)).filter(holds).map(({ id }) => id);
    return failing.filter((id) => passing.includes(id));
  }

  /** The checks of Tiers 0-2 that fail there and that `counts` accepts. The app is started only if no other fails. */
  failingChecks(counts: (id: string) => boolean): Promise<string[]> {
    const { spec } = this.run.job;
    // With a chain, the app needs a deployment, and its pages could spend HBAR.
    const stages: TierName[][] = [
      ['static', 'commands'],
      // Each stage has new services, which it may be a command that fills.
      ...(spec.smoke && !chainOf(spec) ? [spec.services ? ['commands', 'routes'] : ['routes']] : []),
    ];
    return withFreshCheckout(this.run, this.#subject(), 'starting tree', async ({ check }) => {
      for (const tiers of stages) {
        const outcomes = await check({ tiers });
        if (!outcomes.every(holds)) return failingIds(outcomes).filter(counts);
      }
      return [];
    });
  }

  commandsPass(): Promise<boolean> {
    return (this.#commandsPass ??= runCommandsOn(this.run, this.#subject(), 'starting tree').then((all) =>
      all.every(holds),
    ));
  }

  /** The commands that fail when the agent's tests are run on the original code. */
  failingWithNewTests(): Promise<string[]> {
    return (this.#failingWithNewTests ??= this.#runNewTests());
  }

  async #runNewTests(): Promise<string[]> {
    const { run, result } = this;
    const setup = await this.setupChanges();
    if (run.job.spec.commands.length === 0 || setup.every(({ kind }) => kind === 'deleted')) return [];
    const failingWith = async (replacements: Replacement[], purpose: string): Promise<string[]> => {
      const commit = await run.workspace.history.variantOf(this.commit, replacements);
      return failingIds(await runCommandsOn(run, { ...result, commit }, purpose)).filter((id) => id !== INSTALL_ID);
    };
    const tests = setup.map(({ apply }) => apply);
    const failing = await failingWith(tests, 'new tests');
    const dependencies = (await this.changes()).filter(({ file }) => isDependencyFile(file));
    if (failing.length === 0 || dependencies.length === 0) return failing;
    // A test that only lacks its new test library proves nothing.
    const newer = dependencies.map(({ file }) => ({ file, from: result.commit }));
    const confirmed = await failingWith([...tests, ...newer], 'new tests and packages');
    return failing.filter((id) => confirmed.includes(id));
  }

  /** With no change of its own, so that only a review which demands one fails. */
  #subject(): Subject {
    const { changes, logs } = this.result;
    const none = changes && { ...changes, files: [], digests: {}, lines: new Map() };
    return { commit: this.commit, changes: none, logs };
  }
}
