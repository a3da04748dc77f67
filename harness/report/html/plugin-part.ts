import type { ReportPart } from '../../model/report-part.js';
import { markup, type Content } from './markup.js';
import { fold, list, row, table } from './page.js';

type Cell = NonNullable<ReportPart['table']>[number][number];

export function pluginPart(name: string, part: ReportPart, column: number): Content {
  const [headings, ...rows] = part.table ?? [];
  const label = `${name} in validation ${column + 1}`;
  const lines = rows.map((cells) => row(cells.map(cellView)));
  return fold(part.summary ?? name, [headings && table(label, headings.map(textOf), lines), list(part.notes ?? [])]);
}

/** The rows that begin with an assertion's id, such as its transactions. */
export function rowsAbout(assertion: string, parts: ReportPart[]): Content {
  const rows = parts.flatMap((part) => part.table?.slice(1) ?? []).filter(([first]) => first === assertion);
  return list(rows.map((cells) => cells.slice(1).map((cell) => markup`${cellView(cell)} `)));
}

function textOf(cell: Cell): string {
  return typeof cell === 'string' ? cell : cell.text;
}

function cellView(cell: Cell): Content {
  const href = typeof cell === 'string' ? undefined : cell.href;
  return href?.startsWith('https://') ? markup`<a href="${href}">${textOf(cell)}</a>` : textOf(cell);
}
