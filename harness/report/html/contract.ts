import { checkId, failed } from '../../model/check.js';
import type { AssertionResult, RouteResult, ShownStep, Validation } from '../../model/results.js';
import { sentenceOf } from '../../model/steps.js';
import type { RunState } from '../../store/state.js';
import { clip, count } from '../../system/text.js';
import { basisOf, describeEffort } from '../assertions.js';
import { evidenceAnchor } from './anchors.js';
import type { View } from './artifacts.js';
import { diffView } from './diff.js';
import { excerpt, picture } from './files.js';
import { markup, type Content, type Markup } from './markup.js';
import { badge, fold, list } from './page.js';
import { rowsAbout } from './plugin-part.js';
import { hasEvidence, STATUS_STYLES } from './status.js';

/** Each assertion of one validation: its statement, and the steps that showed whether it holds. */
export function assertionsView({ validations, plan, statements }: RunState, column: number, view: View): Content[] {
  const { outcomes, semantic, parts = {} } = validations[column]!.validation;
  return (semantic?.assertions ?? []).map((result) => {
    const id = checkId('semantic', result.id);
    const index = outcomes.findIndex((outcome) => outcome.id === id);
    // One with a finding has its anchor there.
    const anchor = index >= 0 && !hasEvidence(outcomes[index]!) && markup` id="${evidenceAnchor(column, index)}"`;
    // A plugin may check the same assertion, as the ledger does.
    const others = outcomes.filter(
      (each) => each.id in (plan.pluginTiers ?? {}) && each.id.replace(/^[^:]*/, 'semantic') === id,
    );
    const { tone, word } = STATUS_STYLES[result.passed && !others.some(failed) ? 'pass' : 'fail'];
    const verdicts = others.map((each) => {
      const style = STATUS_STYLES[each.status];
      return markup`<p>${badge(style.tone, style.word)} <a href="#${evidenceAnchor(column, outcomes.indexOf(each))}"><code>${each.id}</code></a> ${each.message}</p>`;
    });
    return markup`<div class="finding ${tone}"${anchor}>
      <p class="statement">${badge(tone, word)} <code>${result.id}</code> ${statements[id]}</p>${verdicts}
      ${rowsAbout(result.id, Object.values(parts))}${grading(result, view)}</div>`;
  });
}

function grading(result: AssertionResult, view: View): Content {
  const { id, evidence, verifications, steps = [], screenshot, recording, replayFailure } = result;
  const checks = verifications.map(
    ({ code, held, observed }) =>
      markup`${badge(held ? 'good' : 'bad', held ? 'held' : 'did not hold')} <code>${clip(code, view.maxTextBytes)}</code>${excerpt(observed, view)}`,
  );
  const kept =
    recording && `Recording ${recording.state.replace('-', ' ')}${recording.reason ? `: ${recording.reason}` : ''}.`;
  return [
    markup`<p class="muted">${basisOf(result)}. ${kept} ${describeEffort(result)}</p>`,
    result.onlyLooked &&
      markup`<p>${badge('warn', 'only looked')} Apart from logging in and navigating, it did nothing in the app.</p>`,
    evidence &&
      markup`<p class="words">${result.by === 'judge' && 'The judge says: '}${clip(evidence, view.maxTextBytes)}</p>`,
    steps.length > 0 && markup`<ol class="steps">${steps.map((step, at) => stepView(step, steps[at - 1], view))}</ol>`,
    checks.length > 0 && fold(`The code of ${count(checks.length, 'verification')}`, list(checks), steps.length === 0),
    (result.findings ?? []).map((finding) =>
      fold(
        `Finding: ${finding.summary}`,
        markup`<ol class="steps">${finding.steps.map((step, at) => stepView(step, finding.steps[at - 1], view))}</ol>`,
      ),
    ),
    replayFailure && fold('Why its replay failed', excerpt(replayFailure, view)),
    recording?.diff && fold('What changed in its recording', diffView(clip(recording.diff, view.maxTextBytes))),
    !steps.some((step) => step.picture) && picture(screenshot, id, view),
  ];
}

function stepView(step: ShownStep, before: ShownStep | undefined, view: View): Markup {
  const { held, observed, address } = step;
  const value = observed === '' || observed === '[]' ? 'nothing' : observed;
  const hasMoved = address !== undefined && address !== before?.address;
  return markup`<li><div><p>${!held && badge('bad', 'failed')}${sentenceOf(step)}</p>
    ${value !== undefined && markup`<p class="observed">Observed: <samp>${clip(value, view.maxTextBytes)}</samp></p>`}
    ${hasMoved && markup`<p class="observed">Now at <samp>${address}</samp></p>`}</div>
    ${picture(step.picture, address ?? '', view)}</li>`;
}

export function routeGallery({ playwrightGate }: Validation, view: View): Content {
  const pictured = (playwrightGate?.routes ?? []).filter((route) => route.picture);
  return (
    pictured.length > 0 &&
    markup`<div class="gallery">${pictured.map((route) => picture(route.picture, describeRoute(route), view))}</div>`
  );
}

export function describeRoute({ name, path, user, statusCode, redirects }: RouteResult): string {
  const way = redirects?.join(' → ') ?? path;
  return `${name}: ${way}${user ? ` as ${user}` : ''}${statusCode ? `, status ${statusCode}` : ''}`;
}
