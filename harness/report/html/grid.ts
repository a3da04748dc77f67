import { failed, holds, type Outcome } from '../../model/check.js';
import { count, oneLine } from '../../system/text.js';
import type { EventOf } from '../../store/events.js';
import type { RunState } from '../../store/state.js';
import { attemptAnchor, evidenceAnchor, validationAnchor } from './anchors.js';
import type { View } from './artifacts.js';
import { markup, type Content, type Markup } from './markup.js';
import { fold, table } from './page.js';
import { hasEvidence, STATUS_STYLES } from './status.js';

/** With more rows than this, those that never failed are folded away. */
const SHORT_GRID = 14;

export function validationTitle(checked: EventOf<'checked'>, { attempts, plan }: RunState): string {
  if (plan.mode === 'validate') return 'Result';
  if (attempts.some((each) => each.checked === checked)) return `Attempt ${checked.attempt}`;
  return checked.attempt > 0 ? `After ${checked.attempt}` : 'Seed';
}

interface Cell {
  outcome: Outcome;
  anchor: string;
}

/** Checks by validations, so that a fix or a regression shows at a glance. */
export function grid(state: RunState, view: View): Content {
  const { validations, plan } = state;
  if (validations.length === 0) return markup`<p>No check has run.</p>`;
  const cells = new Map(plan.checkIds.map((id): [string, (Cell | undefined)[]] => [id, []]));
  for (const [column, { validation }] of validations.entries()) {
    for (const [index, outcome] of validation.outcomes.entries()) {
      if (!cells.has(outcome.id)) cells.set(outcome.id, []);
      const anchor =
        hasEvidence(outcome) || view.listsPasses ? evidenceAnchor(column, index) : validationAnchor(column);
      cells.get(outcome.id)![column] = { outcome, anchor };
    }
  }
  const headings = validations.map((checked) => {
    const { outcomes } = checked.validation;
    const [, word, rest] = /^(Attempt )?(.*)/.exec(validationTitle(checked, state))!;
    return markup`<span class="wide">${word}</span>${rest}<small>${outcomes.filter(holds).length}/${outcomes.length}</small>`;
  });
  const tableOf = (label: string, entries: [string, (Cell | undefined)[]][]): Content => {
    const rows = entries.map(([id, each]) => rowOf(id, each, state));
    return rows.length > 0 && table(label, ['Check', ...headings], rows, 'grid');
  };

  const entries = [...cells];
  const notable = entries.filter(([, each]) => each.some((cell) => cell && hasEvidence(cell.outcome)));
  const neverRan = entries.filter(([, each]) => each.every((cell) => !cell || cell.outcome.status === 'not-run'));
  const listed = new Set([...notable, ...neverRan]);
  const quiet = entries.filter((entry) => !listed.has(entry));
  const folded = (some: typeof entries, what: string): Content =>
    some.length > 0 && fold(`${count(some.length, 'check')} that ${what}`, tableOf(`Checks that ${what}`, some));
  const legend = Object.values(STATUS_STYLES).map(
    ({ tone, sign, word }) => markup`<span><b class="${tone}">${sign}</b> ${word}</span>`,
  );
  const isShort = cells.size <= SHORT_GRID;
  return [
    tableOf('Checks by attempt', isShort ? [...notable, ...quiet, ...neverRan] : notable),
    !isShort && [folded(quiet, 'never failed'), folded(neverRan, 'never ran')],
    markup`<p class="legend">${legend}</p>`,
  ];
}

function rowOf(id: string, cells: (Cell | undefined)[], { statements, validations, attempts }: RunState): Markup {
  const statement = statements[id];
  let before: Outcome | undefined;
  const shown = validations.map((checked, column) => {
    const cell = cells[column];
    if (!cell) return markup`<td><span class="unseen">not a check then</span></td>`;
    const { outcome, anchor } = cell;
    const { tone, sign, word } = STATUS_STYLES[outcome.status];
    const move = before && (failed(before) && holds(outcome) ? 'fixed' : holds(before) && failed(outcome) && 'broke');
    if (outcome.status !== 'not-run') before = outcome;
    const content = markup`<span aria-hidden="true">${sign}</span><span class="unseen">${word}</span>${move && markup` <small>${move}</small>`}`;
    const fixer = move === 'fixed' && attempts.find((attempt) => attempt.checked === checked);
    return markup`<td class="${tone}"><a href="#${fixer ? attemptAnchor(fixer.number) : anchor}">${content}</a></td>`;
  });
  return markup`<tr><th scope="row"><code>${id.split(/(?<=[:/])/).map((part) => markup`${part}<wbr>`)}</code>${statement && markup`<small class="statement">${oneLine(statement, 200)}</small>`}</th>${shown}</tr>`;
}
