import type { Node } from '@babel/types';
import { nodesOf, parseCode } from '../system/syntax.js';
import type { Position } from './source-positions.js';

const ONLY_HOLDS_OTHERS = ['BlockStatement', 'EmptyStatement'];
const DECLARES_CODE = ['VariableDeclaration', 'FunctionDeclaration', 'ClassDeclaration', 'ExportDefaultDeclaration'];
const IS_BLANK_OR_COMMENT = /^\s*($|\/\/|\/\*|\*)/;

/** The lines of each statement in which nothing ran. Returns undefined if the file does not parse. */
export function unrunLines(file: string, text: string, ran: Position[]): Set<number> | undefined {
  const program = parseCode(text, file, { errorRecovery: true, allowReturnOutsideFunction: true });
  if (!program) return undefined;
  const lines = text.split('\n');
  const indentOf = (line: number): number => lines[line - 1]?.search(/\S/) ?? 0;
  const ranColumns = lines.map((): number[] => []);
  // Some source maps have only the start of each line.
  for (const { line, column } of ran) ranColumns[line - 1]?.push(Math.max(column, indentOf(line)));

  const unrun = new Set<number>();
  for (const [node, parent] of nodesOf(program)) {
    const { start, end } = node.loc!;
    if (!isUnit(node, parent, start.column === indentOf(start.line))) continue;
    const spanned = Array.from({ length: end.line - start.line + 1 }, (_, index) => start.line + index);
    const hasRunIn = (line: number): boolean =>
      (ranColumns[line - 1] ?? []).some(
        (column) => (line > start.line || column >= start.column) && (line < end.line || column < end.column),
      );
    if (spanned.some(hasRunIn)) continue;
    for (const line of spanned) if (!IS_BLANK_OR_COMMENT.test(lines[line - 1] ?? '')) unrun.add(line);
  }
  return unrun;
}

/** A statement, a function with no braces, or a branch of an expression that begins a line, as in JSX. */
function isUnit(node: Node, parent: Node | undefined, beginsLine: boolean): boolean {
  if (ONLY_HOLDS_OTHERS.includes(node.type) || isOnlyType(node)) return false;
  if (parent?.type === 'ArrowFunctionExpression') return parent.body === node;
  if (parent?.type === 'ConditionalExpression' || parent?.type === 'LogicalExpression') return beginsLine;
  return node.type.endsWith('Statement') || DECLARES_CODE.includes(node.type);
}

function isOnlyType(node: Node): boolean {
  if (node.type === 'ExportDefaultDeclaration') return /^(TS|Identifier)/.test(node.declaration.type);
  return 'declare' in node && node.declare === true;
}
