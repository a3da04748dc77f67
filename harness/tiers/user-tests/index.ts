import path from 'node:path';
import {
  checkId,
  hiddenFields,
  notRun,
  outcomeOf,
  type Check,
  type Defect,
  type Outcome,
  type Period,
  type TierName,
} from '../../model/check.js';
import { badSpec, type Problem } from '../../spec/parse/problems.js';
import type { ListedSpec, Spec, UserTest } from '../../spec/spec.js';

/** What a runner needs in order to load the user's files. */
export type ScannedSpec = Spec & Pick<ListedSpec, 'imports'>;

/** One test of the user's own files, as its runner reported it. */
export interface UserTestResult extends UserTest {
  state: 'passed' | 'failed' | 'skipped';
  durationMs: number;
  defect?: Defect;
  period?: Period;
}

/** What a runner found in the user's files without running them. */
export interface Listing {
  tests: UserTest[];
  problems: Problem[];
}

/** How one runner's tests are named, and how their results become outcomes. */
export class UserTests {
  constructor(
    private readonly prefix: string,
    private readonly spec: Spec,
    private readonly listed: UserTest[],
  ) {}

  id({ file, title }: UserTest): string {
    return checkId(this.prefix, path.relative(this.spec.root, file), title);
  }

  plan(tier: TierName): Check[] {
    const files = [...this.spec.tests.vitest, ...this.spec.tests.playwright];
    return this.listed.map((test, index) => ({
      id: this.id(test),
      tier,
      description: `This test passes: ${test.title}`,
      ordinal: index,
      source: { file: test.file, line: test.line },
      ...hiddenFields(files.find(({ file }) => file === test.file) ?? {}),
    }));
  }

  /** `whyMissing` explains a listed test that has no result. */
  outcomes(results: UserTestResult[], whyMissing: (test: UserTest) => Defect): Outcome[] {
    const ids = new Set(this.listed.map((test) => this.id(test)));
    const unlisted = results.filter((result) => result.state !== 'skipped' && !ids.has(this.id(result)));
    if (unlisted.length > 0) {
      const remedy = "Test titles must not depend on the app's code, the time or chance, nor change during a run.";
      throw badSpec(
        unlisted.map(({ file, line, title }) => ({
          file,
          line,
          message: `The test "${title}" ran, but was not listed beforehand.`,
          remedy,
        })),
      );
    }
    const reported = new Set(results.map((result) => this.id(result)));
    return [
      ...results.map((result) => this.#outcome(result)),
      ...this.listed
        .filter((test) => !reported.has(this.id(test)))
        .map((test) => outcomeOf(this.id(test), whyMissing(test), 0)),
    ];
  }

  #outcome(result: UserTestResult): Outcome {
    const id = this.id(result);
    if (result.state === 'skipped') return notRun(id, 'the test was skipped, and a skipped test is not a pass');
    const defect = result.state === 'passed' ? undefined : (result.defect ?? { message: 'The test failed.' });
    return { ...outcomeOf(id, defect, result.durationMs), period: result.period };
  }
}

/** A skipped test, or a file with none, would check nothing, in silence. A skip's condition may even be the app's absence. */
export function listingOf(files: string[], found: (UserTest & { isSkipped: boolean })[], problems: Problem[]): Listing {
  const tests = found.map(({ file, line, title }) => ({ file, line, title }));
  if (problems.length > 0) return { tests, problems };
  const skipped = found
    .filter(({ isSkipped }) => isSkipped)
    .map(({ file, line, title }) => ({
      file,
      line,
      message: `The test "${title}" is skipped.`,
      remedy: 'A skipped test is never a pass. Let it run, or remove it.',
    }));
  const empty = files
    .filter((file) => !tests.some((test) => test.file === file))
    .map((file) => ({
      file,
      line: 1,
      message: 'The file has no test to run.',
      remedy: 'Add one, or take the file out of the spec.',
    }));
  return { tests, problems: [...skipped, ...empty] };
}

/** Of one runner's test files, keeps those that hold one of the `checks`. */
export function filesOfChecks(spec: ListedSpec, runner: 'vitest' | 'playwright', checks: Check[]): Partial<ListedSpec> {
  const isKept = ({ file }: { file: string }): boolean => checks.some(({ source }) => source?.file === file);
  return {
    tests: { ...spec.tests, [runner]: spec.tests[runner].filter(isKept) },
    userTests: { ...spec.userTests, [runner]: spec.userTests[runner].filter(isKept) },
  };
}
