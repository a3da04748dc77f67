import { getStaticTOMLValue, ParseError, parseTOML, type AST } from 'toml-eslint-parser';
import type { Problem } from '../../spec/parse/problems.js';
import { readText } from '../../spec/parse/read-text.js';
import { keyName } from '../../spec/parse/validate.js';

export type KeyPath = PropertyKey[];

/** Reports a mistake at a key. The message completes a sentence whose subject is that key. */
export type ReportProblem = (key: KeyPath, message: string, remedy: string) => undefined;

export interface TomlDocument {
  data: object;
  /** The line of a key, or of the nearest thing above it that was written. */
  lineOf(key: KeyPath): number;
}

export function readToml(file: string, problems: Problem[]): TomlDocument | undefined {
  const text = readText(file, problems);
  if (text === undefined) return undefined;
  try {
    const program = parseTOML(text, { tomlVersion: '1.1' });
    const lines = keyLines(program);
    const lineOf = (key: KeyPath): number =>
      lines.get(JSON.stringify(key)) ?? (key.length > 0 ? lineOf(key.slice(0, -1)) : 1);
    // The parser would follow such a key into the prototype that all objects share.
    const reserved = [...lines.keys()]
      .map((id) => JSON.parse(id) as KeyPath)
      .find((key) => key.some((part) => part in Object.prototype));
    if (reserved) {
      const message = `"${keyName(reserved)}" is a reserved name.`;
      return void problems.push({ file, line: lineOf(reserved), message, remedy: 'Rename it.' });
    }
    return { data: getStaticTOMLValue(program), lineOf };
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const remedy = 'Write each key once, as key = value, with text in straight quotes.';
    return void problems.push({ file, line: error.lineNumber, message: `Invalid TOML: ${error.message}.`, remedy });
  }
}

export function problemReporter(file: string, { lineOf }: TomlDocument, problems: Problem[]): ReportProblem {
  return (key, message, remedy) =>
    void problems.push({ file, line: lineOf(key), message: `"${keyName(key)}" ${message}.`, remedy });
}

function keyLines(program: AST.TOMLProgram): Map<string, number> {
  const lines = new Map<string, number>();
  function visit(node: AST.TOMLNode, key: KeyPath): void {
    for (const depth of key.keys()) {
      const id = JSON.stringify(key.slice(0, depth + 1));
      if (!lines.has(id)) lines.set(id, node.loc.start.line);
    }
    if (node.type === 'TOMLArray') node.elements.forEach((element, index) => visit(element, [...key, index]));
    for (const child of 'body' in node ? node.body : []) {
      if (child.type === 'TOMLTable') visit(child, child.resolvedKey);
      if (child.type === 'TOMLKeyValue') visit(child.value, [...key, ...getStaticTOMLValue(child.key)]);
    }
  }
  visit(program.body[0], []);
  return lines;
}
