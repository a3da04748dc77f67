// What a reviewer needs in order to decide. The report's first screen and the pull request text are both made from it.
import { causeOf } from '../model/causes.js';
import { checkId, failed, isFinalCheck, type Outcome } from '../model/check.js';
import type { ChangedFile } from '../model/results.js';
import type { RunState } from '../store/state.js';
import { count, firstFew, oneLine } from '../system/text.js';
import { resultOf } from '../verdict/comparison.js';
import { RESULT_LABELS } from './comparison.js';
import { mustKnow, type Note } from './must-know.js';
import { proofReportOf } from './proof.js';
import { HEADLINES, reasonOf } from './reason.js';
import type { Report } from './report.js';

export interface ReviewedCheck {
  id: string;
  /** How it compares with the starting tree, if that is known. */
  label?: string;
  /** What it says, if it is an assertion or a request. */
  statement?: string;
  message?: string;
  cause?: string;
  /** Of its page. */
  pictures: { before?: string; after?: string };
}

export interface Review {
  headline: string;
  reason: string;
  /** Why the run ended without a verdict from its checks. */
  message?: string;
  proof?: string;
  asked: { file: string; digest: string; text: string }[];
  files: ChangedFile[];
  /** As in "3 files, +20 −4". */
  size: string;
  /** The migrations and dependencies among the files. */
  callouts: string[];
  failures: ReviewedCheck[];
  newlyPassing: ReviewedCheck[];
  notChecked: string[];
  notes: Note[];
}

export function reviewOf(state: RunState, report: Report, files: ChangedFile[]): Review {
  const briefs = state.incrementRuns.map(({ started: { file, digest, prd } }) => ({ file, digest, text: prd }));
  const checks = state.verdict?.validation.outcomes ?? [];
  const notRun = checks.filter((check) => check.status === 'not-run' && !isFinalCheck(check)).map(({ id }) => id);
  const total = (key: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[key], 0);
  return {
    headline: HEADLINES[report.ending.kind],
    reason: reasonOf(report),
    message: report.ending.message,
    proof: report.proof ? proofReportOf(report.proof.checks, state.statements).summary : undefined,
    asked: [...new Map(briefs.map((brief) => [`${brief.file} ${brief.digest}`, brief])).values()],
    files,
    size: `${count(files.length, 'file')}, +${total('added')} −${total('removed')}`,
    callouts: calloutsOf(files),
    failures: checks.filter(failed).map((check) => ({ ...reviewed(check, state), cause: causeOf(check) })),
    newlyPassing: checks.filter((check) => resultOf(check) === 'newly-passes').map((check) => reviewed(check, state)),
    notChecked: [
      ...(state.verdict ? [] : ['No check has run on the files as they now are.']),
      ...(notRun.length > 0 ? [`${count(notRun.length, 'check')} did not run: ${firstFew(notRun, 5)}`] : []),
      ...report.notChecked,
    ],
    notes: mustKnow(state, report),
  };
}

/** Of a brief that was edited, only its last text. */
export function latestBriefs(asked: Review['asked']): Review['asked'] {
  return [...new Map(asked.map((brief) => [brief.file, brief])).values()];
}

function calloutsOf(files: ChangedFile[]): string[] {
  const on = (topic: ChangedFile['topic']): ChangedFile[] => files.filter((file) => file.topic === topic);
  const migrations = on('migration').map(({ path, kind }) => `${path} (${kind})`);
  return [
    ...(migrations.length > 0 ? [`Migrations: ${firstFew(migrations, 10)}`] : []),
    ...on('dependencies').flatMap(({ path, kind, packages }) => {
      if (!packages) return `Dependencies: ${path} (${kind})`;
      return packages.length > 0 ? `Dependencies: ${path} ${firstFew(packages, 20)}` : [];
    }),
  ];
}

function reviewed(check: Outcome, { statements, verdict }: RunState): ReviewedCheck {
  const { id, message } = check;
  const { playwrightGate, picturesBefore, semantic } = verdict!.validation;
  const isItsPage = ({ name }: { name: string }): boolean =>
    id.slice(0, id.lastIndexOf(':')) === checkId('playwright', 'route', name);
  const assertion = semantic?.assertions.find((each) => checkId('semantic', each.id) === id);
  return {
    id,
    label: RESULT_LABELS.get(resultOf(check)),
    statement: statements[id],
    message: message && oneLine(message, 200),
    pictures: {
      before: picturesBefore?.find(isItsPage)?.picture,
      after: playwrightGate?.routes.find(isItsPage)?.picture ?? assertion?.steps?.at(-1)?.picture,
    },
  };
}
