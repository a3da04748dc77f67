import { checkId, type Attachment, type Outcome } from '../../model/check.js';
import type { RunState } from '../../store/state.js';
import { clip, count, duration } from '../../system/text.js';
import { evidenceAnchor, validationAnchor } from './anchors.js';
import type { View } from './artifacts.js';
import { assertionsView, describeRoute, routeGallery } from './contract.js';
import { attachment, excerpt, picture } from './files.js';
import { markup, type Content, type Markup } from './markup.js';
import { badge, fold } from './page.js';
import { pluginPart } from './plugin-part.js';
import { hasEvidence, STATUS_STYLES } from './status.js';

/** All that one validation saw. The last one's assertions and routes have sections of their own. */
export function validationEvidence(state: RunState, column: number, view: View): Content {
  const { validation } = state.validations[column]!;
  const { outcomes, parts = {} } = validation;
  const isLast = column === state.validations.length - 1;
  // The checks of one route share their files, which are shown with the first.
  const shown = new Set<string>();
  const isNew = ({ path }: Attachment): boolean => shown.size < shown.add(path).size;
  const findings = outcomes.map((outcome, index) => {
    if (!hasEvidence(outcome)) return undefined;
    const attachments = outcome.attachments?.filter(isNew);
    return finding({ ...outcome, attachments }, evidenceAnchor(column, index), view);
  });
  const assertions = isLast ? [] : assertionsView(state, column, view);
  const gallery = !isLast && routeGallery(validation, view);
  return markup`<div id="${validationAnchor(column)}">${[
    findings,
    view.listsPasses && otherChecks(state, column, view),
    gallery && fold('The routes', gallery),
    assertions.length > 0 && fold(`The contract: ${count(assertions.length, 'assertion')}`, assertions),
    Object.entries(parts).map(([name, part]) => pluginPart(name, part, column)),
  ]}</div>`;
}

function finding(outcome: Outcome, anchor: string, view: View): Markup {
  const { id, status, message, details, warning, diagnostics = {}, attachments = [] } = outcome;
  const { tone, word } = STATUS_STYLES[status];
  const files = attachments.map(({ name, path }) =>
    name === 'screenshot' ? picture(path, id, view) : attachment(name, path, view),
  );
  return markup`<div class="finding ${tone}" id="${anchor}"><h4>${badge(tone, word)} <code>${id}</code></h4>
    ${[message, warning].map((text) => text && markup`<p class="words">${clip(text, view.maxTextBytes)}</p>`)}${excerpt(details, view)}
    ${Object.entries(diagnostics).map(([title, text]) => fold(title, excerpt(text, view)))}
    <div class="files">${files}</div></div>`;
}

/** Those that passed or did not run, each with what there is to show for it. */
function otherChecks({ validations, statements }: RunState, column: number, view: View): Content {
  const { outcomes, commandResults, playwrightGate, semantic } = validations[column]!.validation;
  const graded = new Set(semantic?.assertions.map(({ id }) => checkId('semantic', id)));
  const items = outcomes.flatMap((outcome, index) => {
    const { id, status, message, durationMs } = outcome;
    if (hasEvidence(outcome) || graded.has(id)) return [];
    const command = commandResults.find(({ name, skipped }) => !skipped && id === checkId('command', name));
    const route = playwrightGate?.routes.find(({ name }) => id.startsWith(checkId('playwright', 'route', name, '')));
    const words = message ?? (status === 'pass' && `Passed in ${duration(durationMs)}.`);
    return markup`<li id="${evidenceAnchor(column, index)}"><code>${id}</code> ${statements[id]} ${words}
      ${route && markup`<small>${describeRoute(route)}</small>`}
      ${command && fold(markup`<code>${command.command}</code>`, excerpt(command.stdout || 'It printed nothing.', view))}</li>`;
  });
  return items.length > 0 && fold(count(items.length, 'other check'), markup`<ul class="others">${items}</ul>`);
}
