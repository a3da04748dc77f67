import { evidenceOf, failed, holds } from '../model/check.js';
import { describeUsage } from '../model/usage.js';
import { duration, firstFew } from '../system/text.js';
import { describeComparison } from './comparison.js';
import { rejudgeAdvice } from './judge-notes.js';
import { bullets, codeBlock, literal, sectionsOf } from './markdown.js';
import { manualSteps } from './must-know.js';
import { nextCommand } from './next-command.js';
import { reasonOf } from './reason.js';
import { describeAttempt, type Report } from './report.js';
import { idsWhere, isDone, type Attempt, type RunState } from '../store/state.js';

export const HANDOFF_FILE = 'handoff.md';

const MAX_EXPLAINED = 20;

/** `handoff.md`: all that the next person or agent needs, without opening another file. */
export function handoffOf(state: RunState, report: Report): string {
  const sections: Record<string, string[]> = {
    'What was asked': asked(state),
    'What each attempt did': state.attempts.map((attempt) => attemptOf(attempt, state)),
    'Before and after': [bullets(describeComparison(report).map(literal))],
    'What passes': [bullets(report.checks.filter(holds).map(({ id }) => literal(id)))],
    'What still fails': failing(report),
    'What needs a person': [
      codeBlock(report.ending.message ?? '', 4000),
      bullets(manualSteps(state, report).map(literal)),
    ],
    'Next command': [codeBlock(nextCommand(state), Infinity), literal(rejudgeAdvice(report) ?? '')],
  };
  const facts = [
    `Run: ${literal(report.runDirectory)}`,
    `Workspace: ${literal(report.workspacePath)}${state.head ? `, at commit ${state.head.slice(0, 12)}` : ''}`,
    ...(report.branch ? [`Delivered on the branch ${literal(report.branch)}`] : []),
    ...(report.proof ? [`Proof: ${literal(report.proof.summary)}`] : []),
    `Cycle ${report.cycle}, attempt ${describeAttempt(report)}, ${duration(report.durationMs)}`,
    `Usage: ${describeUsage(report.usage)}`,
  ];
  const heading = `# ${literal(report.specName)}: ${report.ending.kind}`;
  return `${[heading, reasonOf(report), bullets(facts), ...sectionsOf(sections)].join('\n\n')}\n`;
}

function asked(state: RunState): string[] {
  const { increments, risk, specPath } = state.plan;
  const brief = state.incrementRuns.at(-1)?.started;
  const briefs = increments.map(
    (each) => `${literal(each.file)}: ${literal(each.title)}${isDone(state, each) ? ' (built)' : ''}`,
  );
  return [
    bullets([`Spec: ${literal(specPath)}`, ...(risk ? [`Risk: ${literal(risk)}`] : []), ...briefs]),
    ...(brief ? [`${literal(brief.file)} reads:`, codeBlock(brief.prd, 3000)] : []),
  ];
}

function attemptOf({ number, started, turn, checked, rolledBack }: Attempt, { validations, edits }: RunState): string {
  const before = checked && validations[validations.indexOf(checked) - 1];
  const moved = (from: typeof holds, to: typeof holds): string[] => {
    const then = new Set(idsWhere(before, from));
    return idsWhere(checked, to).filter((id) => then.has(id));
  };
  const line = (label: string, items: string[]): string[] =>
    items.length > 0 ? [`${label}: ${firstFew(items.map(literal), 10)}`] : [];
  const edited = edits.filter(({ by, attempt }) => by === 'user' && attempt === number).flatMap(({ files }) => files);
  const agent = literal([started.provider, started.model].filter(Boolean).join(' '));
  return [
    `### Attempt ${number} (cycle ${turn.cycle}, commit ${turn.commit.slice(0, 12)})`,
    bullets([
      `The agent (${agent}) ${literal(turn.summary)} after ${duration(turn.durationMs)}`,
      ...(turn.changed ? line('Changed', turn.files) : ['It changed nothing']),
      checked
        ? `${idsWhere(checked, holds).length} of ${checked.validation.outcomes.length} checks passed`
        : 'Not checked',
      ...line('Fixed', moved(failed, holds)),
      ...line('Broke', moved(holds, failed)),
      ...(rolledBack ? ['It was rolled back; its commit is still in the history'] : []),
      ...line('Afterwards the user edited', edited),
    ]),
    ...(turn.lastWords ? ['Its last message, which is its own claim:', codeBlock(turn.lastWords, 800)] : []),
  ].join('\n\n');
}

function failing({ checks }: Report): string[] {
  const failures = checks.filter(failed);
  const notRun = checks.filter(({ status }) => status === 'not-run').map(({ id }) => literal(id));
  return [
    ...failures
      .slice(0, MAX_EXPLAINED)
      .map((each) => `### ${literal(each.id)}\n\n${codeBlock(evidenceOf(each), 1500)}`),
    bullets(failures.slice(MAX_EXPLAINED).map(({ id }) => literal(id))),
    notRun.length > 0 ? `Not run: ${firstFew(notRun, 20)}` : '',
  ];
}
