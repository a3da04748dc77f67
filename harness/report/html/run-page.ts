import { failed, holds } from '../../model/check.js';
import { count, duration, oneLine } from '../../system/text.js';
import { describeChain } from '../chain.js';
import { EXIT_CODES } from '../../store/events.js';
import { nextCommand } from '../next-command.js';
import { HEADLINES, reasonOf } from '../reason.js';
import type { Report } from '../report.js';
import type { RunState } from '../../store/state.js';
import type { RunArtifacts } from './artifacts.js';
import { evidenceAnchor, grid } from './grid.js';
import { markup, type Content } from './markup.js';
import { facts, fold, list, page, pre, section, type Tone } from './page.js';
import { timeline, usageFacts } from './timeline.js';

const MAX_FAILURES_UP_FRONT = 8;

/** A run's `report.html`. */
export function runPage(state: RunState, report: Report, artifacts: RunArtifacts): string {
  const { plan, finished } = state;
  const headline = finished ? HEADLINES[report.ending.kind] : 'Unfinished';
  const warnings = [
    ...report.checks.flatMap(({ id, warning }) => (warning ? `${id}: ${warning}` : [])),
    ...report.warnings,
  ];
  const isRun = plan.mode === 'run';
  return page(`${headline}: ${report.specName}`, [
    markup`<header class="verdict ${toneOf(report)}"><h1><span>${headline}</span> ${report.specName}</h1>
      <p class="reason">${reasonOf(report)}</p>${report.proof && markup`<p>Proof: ${report.proof.summary}</p>`}
      ${pre(report.ending.message)}${failures(state)}</header>`,
    facts({
      Checks: `${report.checks.filter(holds).length} of ${report.checks.length}`,
      Attempts: isRun && report.attempts,
      Cycles: report.cycle > 1 && report.cycle,
      Time: duration(report.durationMs),
      ...(state.agentCalls.length > 0 && usageFacts(report.usage)),
    }),
    warnings.length > 0 && fold(count(warnings.length, 'warning'), list(warnings), warnings.length <= 3),
    report.testChange &&
      fold('Changes to the original tests', [pre(report.testChange.reason), pre(report.testChange.diff)]),
    section('checks', 'Checks', grid(state)),
    section('attempts', isRun ? 'Attempts' : 'Evidence', timeline(state, artifacts)),
    section('run', 'The run', about(state, report)),
  ]);
}

function toneOf({ exitCode }: Report): Tone {
  return exitCode === EXIT_CODES.passed ? 'good' : exitCode === EXIT_CODES.failed ? 'bad' : 'warn';
}

function failures({ verdict, validations }: RunState): Content {
  const entries = (verdict?.validation.outcomes ?? []).flatMap((outcome, index) =>
    failed(outcome)
      ? markup`<a href="#${evidenceAnchor(validations.length - 1, index)}"><code>${outcome.id}</code></a> ${oneLine(outcome.message ?? '', 200)}`
      : [],
  );
  const rest = entries.length - MAX_FAILURES_UP_FRONT;
  return list([...entries.slice(0, MAX_FAILURES_UP_FRONT), ...(rest > 0 ? [`and ${rest} more`] : [])]);
}

function about(state: RunState, report: Report): Content {
  const { plan, incrementRuns } = state;
  const code = (text: string | null | false): Content => text && markup`<code>${text}</code>`;
  const { seedRepo, seedCommitSha, approval, chainValidation: chain } = report;
  const briefs = new Map(incrementRuns.map(({ started }) => [started.file, started.prd]));
  return [
    facts(
      {
        Spec: code(plan.specPath),
        Seed: code(seedRepo && [seedRepo, seedCommitSha?.slice(0, 10)].filter(Boolean).join(' at ')),
        Workspace: code(plan.workspace),
        Branch: code(report.branch),
        Risk: plan.risk,
        'Definition of done': list(plan.definitionOfDone),
        Approved: approval && `by ${approval.by}, ${approval.at}`,
        Ledger: chain && `${describeChain(chain)}${chain.signer ? ` (${chain.signer.accountId})` : ''}`,
        Started: report.startedAt.replace('T', ' ').replace(/\.\d+Z/, ' UTC'),
        'Next command': code(plan.mode === 'run' && nextCommand(state)),
      },
      'rows',
    ),
    [...briefs].map(([file, text]) => fold(`Brief: ${file}`, pre(text))),
  ];
}
