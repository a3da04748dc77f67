import { failed, holds, type Outcome } from '../../model/check.js';
import { count } from '../../system/text.js';
import type { EventOf } from '../../store/events.js';
import type { RunState } from '../../store/state.js';
import { markup, type Content, type Markup } from './markup.js';
import { fold, table, type Tone } from './page.js';

export const STATUS_STYLES: Record<Outcome['status'], { tone: Tone; sign: string; word: string }> = {
  pass: { tone: 'good', sign: '✓', word: 'passed' },
  fail: { tone: 'bad', sign: '✕', word: 'failed' },
  flaky: { tone: 'warn', sign: '~', word: 'flaky' },
  advisory: { tone: 'warn', sign: '!', word: 'advisory' },
  'not-run': { tone: 'idle', sign: '–', word: 'not run' },
};

/** With more rows than this, those that never failed are folded away. */
const SHORT_GRID = 14;

export function evidenceAnchor(validation: number, outcome: number): string {
  return `validation-${validation + 1}-check-${outcome + 1}`;
}

export function validationTitle(checkEvent: EventOf<'checked'>, { attempts, plan }: RunState): string {
  if (plan.mode === 'validate') return 'Result';
  if (attempts.some(({ checked }) => checked === checkEvent)) return `Attempt ${checkEvent.attempt}`;
  return checkEvent.attempt > 0 ? `After ${checkEvent.attempt}` : 'Seed';
}

interface Cell {
  outcome: Outcome;
  anchor: string;
}

/** Checks by validations, so that a fix or a regression shows at a glance. */
export function grid(state: RunState): Content {
  const { validations, plan } = state;
  if (validations.length === 0) return markup`<p>No check has run.</p>`;
  const cells = new Map(plan.checkIds.map((id): [string, (Cell | undefined)[]] => [id, []]));
  for (const [column, { validation }] of validations.entries()) {
    for (const [index, outcome] of validation.outcomes.entries()) {
      if (!cells.has(outcome.id)) cells.set(outcome.id, []);
      cells.get(outcome.id)![column] = { outcome, anchor: evidenceAnchor(column, index) };
    }
  }
  const headings = validations.map((checkEvent) => {
    const { outcomes } = checkEvent.validation;
    const [, word, rest] = /^(Attempt )?(.*)/.exec(validationTitle(checkEvent, state))!;
    return markup`<span class="wide">${word}</span>${rest}<small>${outcomes.filter(holds).length}/${outcomes.length}</small>`;
  });
  const tableOf = (label: string, entries: [string, (Cell | undefined)[]][]): Content => {
    const rows = entries.map(([id, each]) => rowOf(id, each, validations.length));
    return rows.length > 0 && table(label, ['Check', ...headings], rows, 'grid');
  };

  const hasFindings = ([, each]: [string, (Cell | undefined)[]]): boolean =>
    each.some((cell) => cell && hasEvidence(cell.outcome));
  const [notable, quiet] = [[...cells].filter(hasFindings), [...cells].filter((entry) => !hasFindings(entry))];
  const legend = Object.values(STATUS_STYLES).map(
    ({ tone, sign, word }) => markup`<span><b class="${tone}">${sign}</b> ${word}</span>`,
  );
  const isShort = cells.size <= SHORT_GRID;
  return [
    tableOf('Checks by attempt', isShort ? [...notable, ...quiet] : notable),
    !isShort &&
      quiet.length > 0 &&
      fold(`${count(quiet.length, 'check')} that never failed`, tableOf('Checks that never failed', quiet)),
    markup`<p class="legend">${legend}</p>`,
  ];
}

export function hasEvidence({ status, warning }: Outcome): boolean {
  return (status !== 'pass' && status !== 'not-run') || warning !== undefined;
}

function rowOf(id: string, cells: (Cell | undefined)[], columns: number): Markup {
  let before: Outcome | undefined;
  const shown = Array.from({ length: columns }, (_, column) => {
    const cell = cells[column];
    if (!cell) return markup`<td><span class="unseen">not a check then</span></td>`;
    const { outcome, anchor } = cell;
    const { tone, sign, word } = STATUS_STYLES[outcome.status];
    const move = before && (failed(before) && holds(outcome) ? 'fixed' : holds(before) && failed(outcome) && 'broke');
    if (outcome.status !== 'not-run') before = outcome;
    const content = markup`<span aria-hidden="true">${sign}</span><span class="unseen">${word}</span>${move && markup` <small>${move}</small>`}`;
    return markup`<td class="${tone}">${hasEvidence(outcome) ? markup`<a href="#${anchor}">${content}</a>` : content}</td>`;
  });
  return markup`<tr><th scope="row"><code>${id.split(/(?<=[:/])/).map((part) => markup`${part}<wbr>`)}</code></th>${shown}</tr>`;
}
