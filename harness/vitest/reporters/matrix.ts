import path from 'node:path';
import type { Reporter, TestModule, Vitest } from 'vitest/node';
import { readMatrix, storedSummary, SUMMARY_PAGE, writeSummary } from '../../job/matrix-directory.js';
import { newRunFolder } from '../../job/run-directory.js';
import { matrixSummaryOf } from '../../report/matrix-summary.js';
import { matrixText } from '../../report/matrix-text.js';
import type { HarnessMeta, TrialNote } from '../../suite/protocol.js';
import { slug, withRelativePaths } from '../../system/text.js';
import { PROJECT_NAME, type Specs } from '../discovery.js';
import { writeMatrixJobSummary } from './github.js';

/** Sums up each matrix, from the trials that ran here or from the shards' blob reports. */
export class MatrixReporter implements Reporter {
  constructor(
    private readonly specs: Specs,
    private readonly vitest: Vitest,
  ) {}

  /** Each shard may have had the project in a folder of its own, which would show in every reporter's names. */
  onInit(): void {
    for (const file of this.vitest.state.blobs?.files ?? []) {
      if (file.projectName === PROJECT_NAME) file.filepath = path.resolve(this.vitest.config.root, file.name);
    }
  }

  onTestRunEnd(modules: readonly TestModule[]): void {
    const notes = modules.flatMap((module) => (module.meta() as HarnessMeta).trial ?? []);
    for (const specFile of new Set(notes.map((note) => note.specFile)))
      this.#sumUp(notes.filter((note) => note.specFile === specFile));
  }

  #sumUp(notes: TrialNote[]): void {
    const [{ specName, digest, planned, directory: own }] = notes as [TrialNote];
    const isMerge = this.vitest.state.blobs !== undefined;
    const record = isMerge ? undefined : readMatrix(own);
    // A continued matrix may have trials that a filter left out this time.
    const earlier = record ? storedSummary(own, record).trials : [];
    const summary = matrixSummaryOf(specName, planned, [...earlier, ...notes.map(({ result }) => result)]);
    const directory = isMerge ? newRunFolder({ runs: this.specs.runs[0]! }, `${slug(specName)}-merged`) : own;
    writeSummary(directory, summary);
    if (!this.vitest.config.shard) writeMatrixJobSummary(process.env, summary);
    // Standard output may be a report.
    const print = (text: string): void => void this.vitest.logger.errorStream.write(`\n${withRelativePaths(text)}\n`);
    print(`${matrixText(summary)}\nThe summary is in ${path.join(directory, SUMMARY_PAGE)}`);
    const faults = [
      summary.trials.length < planned.length &&
        `The reports lack trials of ${specName}. Merge the blob of every shard.`,
      notes.some((note) => note.digest !== digest || note.planned.length !== planned.length) &&
        `The reports are of different versions of ${specName}. Run every shard on the same commit.`,
    ];
    for (const fault of isMerge ? faults.filter((each) => each !== false) : []) {
      print(fault);
      process.exitCode = 1;
    }
  }
}
