import { holds } from '../../model/check.js';
import { EXIT_CODES } from '../../store/events.js';
import type { RunState } from '../../store/state.js';
import { duration } from '../../system/text.js';
import { describeComparison } from '../comparison.js';
import { nextCommand } from '../next-command.js';
import { describeAttempt, type Report } from '../report.js';
import { reviewOf } from '../review.js';
import type { RunArtifacts, View } from './artifacts.js';
import { assertionsView, routeGallery } from './contract.js';
import { grid, validationTitle } from './grid.js';
import { markup, type Content } from './markup.js';
import { facts, fold, list, page, pre, section, type Tone } from './page.js';
import { failuresView, reviewView } from './review.js';
import { timeline, usageFacts, viewOf } from './timeline.js';

const MAX_BYTES_WITHOUT_PICTURES = 5_000_000;
/** Each text is cut to the first of these at which the page fits. */
const TEXT_BYTES = [200_000, 40_000, 10_000, 2000, 500, 100];

/** A run's `report.html`. */
export function runPage(state: RunState, report: Report, artifacts: RunArtifacts): string {
  let html = '';
  let pictures = 0;
  const newPictureId = (): string => `picture-${++pictures}`;
  for (const maxTextBytes of TEXT_BYTES) {
    html = pageOf(state, report, { ...artifacts, maxTextBytes, listsPasses: maxTextBytes > 1000, newPictureId });
    if (Buffer.byteLength(html.replace(/ src="data:image[^"]*"/g, '')) <= MAX_BYTES_WITHOUT_PICTURES) break;
  }
  return html;
}

function pageOf(state: RunState, report: Report, view: View): string {
  const { plan, finished } = state;
  const review = reviewOf(state, report, view.change?.files ?? []);
  const headline = finished ? review.headline : view.isAlive ? 'Running' : 'Unfinished';
  const name = `${report.specName}${view.trial ? `, trial ${view.trial.replace(/^trial-/, '')}` : ''}`;
  const unfinished = view.isAlive
    ? 'It has no verdict yet.'
    : 'Its process died before a verdict. It can be continued.';
  const isRun = plan.mode === 'run';
  const [shown, checks] = [
    appSections(state, view),
    section('checks', 'Checks', [list(describeComparison(report)), grid(state, view)]),
  ];
  return page(`${headline}: ${name}`, [
    view.trial && markup`<p><a href="../summary.html">All trials</a></p>`,
    markup`<header class="verdict ${toneOf(report)}"><h1><span>${headline}</span> ${name}</h1>
      <p class="reason">${finished ? review.reason : unfinished}</p>${review.proof && markup`<p>Proof: ${review.proof}</p>`}
      ${pre(review.message)}${failuresView(review, state, view)}</header>`,
    facts({
      Checks: tally(state, report),
      Attempt: isRun && report.attempts > 0 && describeAttempt(report),
      Cycles: report.cycle > 1 && report.cycle,
      Time: duration(report.durationMs),
      ...(state.agentCalls.length > 0 && usageFacts(report.usage)),
    }),
    reviewView(review, state, view),
    report.testChange &&
      fold('Changes to the original tests', [pre(report.testChange.reason), pre(report.testChange.diff)]),
    report.validation.passed ? [shown, checks] : [checks, shown],
    section('attempts', isRun ? 'Attempts' : 'Evidence', timeline(state, view)),
    section('run', 'The run', about(state, report)),
  ]);
}

/** The contract and the routes, as the last checks saw them. */
function appSections(state: RunState, whole: View): Content {
  const last = state.validations.at(-1);
  if (!last) return undefined;
  const view = viewOf(last, state, whole);
  const [assertions, gallery] = [
    assertionsView(state, state.validations.length - 1, view),
    routeGallery(last.validation, view),
  ];
  const commit = last.commit && markup` on commit <code>${last.commit.slice(0, 10)}</code>`;
  const when = markup`<p class="muted">As checked${commit} at ${timeOf(last.at)}${last !== state.verdict && ', before the latest changes'}. A picture enlarges when it is chosen.</p>`;
  return [
    assertions.length > 0 && section('contract', 'The contract', [when, assertions]),
    gallery && section('routes', 'The routes', [assertions.length === 0 && when, gallery]),
  ];
}

function timeOf(iso: string): string {
  return iso.replace('T', ' ').replace(/\.\d+Z/, ' UTC');
}

/** With no verdict on the workspace as it is, it gives the last checks, and says which those were. */
function tally(state: RunState, { checks }: Report): Content {
  const last = state.validations.at(-1);
  if (state.verdict) return `${checks.filter(holds).length} of ${checks.length}`;
  if (!last) return 'None has run';
  const { outcomes } = last.validation;
  return markup`${outcomes.filter(holds).length} of ${outcomes.length} <small>${validationTitle(last, state).toLowerCase()}</small>`;
}

function toneOf({ exitCode }: Report): Tone {
  return exitCode === EXIT_CODES.passed ? 'good' : exitCode === EXIT_CODES.failed ? 'bad' : 'warn';
}

function about(state: RunState, report: Report): Content {
  const { plan } = state;
  const code = (text: string | null | false): Content => text && markup`<code>${text}</code>`;
  const { seedRepo, seedCommitSha, approval, plugins } = report;
  return facts(
    {
      Spec: code(plan.specPath),
      Seed: code(seedRepo && [seedRepo, seedCommitSha?.slice(0, 10)].filter(Boolean).join(' at ')),
      Workspace: code(plan.workspace),
      Branch: code(report.branch),
      Risk: plan.risk,
      'Definition of done': list(plan.definitionOfDone),
      Approved: approval && `by ${approval.by}, ${approval.at}`,
      ...Object.fromEntries(plugins.map(({ title, summary }) => [title, summary])),
      Started: timeOf(report.startedAt),
      'Next command': code(plan.mode === 'run' && nextCommand(state)),
    },
    'rows',
  );
}
