import * as jsonc from 'jsonc-parser';
import * as yaml from 'yaml';
import { bigIntegerOf } from '../big-integer.js';
import type { Problem } from './problems.js';
import { readText } from './read-text.js';

export const MAX_ALIASES = 100;
export type Format = 'yaml' | 'json';

/** Where a mapping or list of a document was written, and where its mistakes are collected. */
export interface Origin {
  file: string;
  line: number;
  lines: Map<PropertyKey, number>;
  problems: Problem[];
  /** Where keys of the user's own are collected, if it may have them. */
  ignored?: Problem[];
}

const origins = new WeakMap<object, Origin>();

export function originOf(value: unknown): Origin | undefined {
  return typeof value === 'object' && value !== null ? origins.get(value) : undefined;
}

interface Reader {
  text: string;
  remember(value: object, offset: number, children: { key: string | number; offset: number }[]): void;
  report(offset: number, message: string, remedy: string): void;
}

/** Reads a YAML or JSON file into plain data whose lines are known, or reports why it cannot. */
export function readDocument(file: string, format: Format, problems: Problem[]): object | undefined {
  const text = readText(file, problems);
  if (text === undefined) return undefined;
  const counter = new yaml.LineCounter();
  for (const match of text.matchAll(/(?<=^|\n)/g)) counter.addNewLine(match.index);
  const lineAt = (offset: number): number => counter.linePos(offset).line;
  const reader: Reader = {
    text,
    report: (offset, message, remedy) => void problems.push({ file, line: lineAt(offset), message, remedy }),
    remember(value, offset, children) {
      const lines = new Map<PropertyKey, number>();
      for (const { key, offset: at } of children) {
        if (lines.has(key)) reader.report(at, `The key "${key}" appears twice.`, 'Merge the two.');
        lines.set(key, lineAt(at));
      }
      origins.set(value, { file, line: lineAt(offset), lines, problems });
    },
  };

  const known = problems.length;
  try {
    const data = format === 'yaml' ? readYaml(reader) : readJson(reader);
    if (originOf(data) && !Array.isArray(data)) return data as object;
    if (problems.length === known)
      reader.report(0, 'The file holds no keys.', 'Its top level must be keys with values.');
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    reader.report(0, 'The file is nested too deeply to read.', 'Flatten it.');
  }
  return undefined;
}

/** Causes of a syntax error that come with pasted text, and that the parser's message does not name. */
function pasteRemedy(text: string): string | undefined {
  if (text.trimStart().startsWith('```')) return 'Remove the Markdown code fence (```) around the content.';
  if (/^\u00A0|[: ]\u00A0/m.test(text)) return 'Replace the no-break spaces (U+00A0) with plain ones.';
  return undefined;
}

function readYaml(reader: Reader): unknown {
  // The parser's own check for repeated keys takes quadratic time.
  const document = yaml.parseDocument(reader.text, {
    merge: true,
    prettyErrors: false,
    uniqueKeys: false,
    logLevel: 'error',
  });
  const errors = [...document.errors, ...document.warnings];
  for (const error of errors) {
    const remedy = 'Indent with spaces, and quote a value that holds ": " or starts with a symbol.';
    reader.report(error.pos[0], `Invalid YAML: ${error.message}.`, pasteRemedy(reader.text) ?? remedy);
  }
  if (errors.length > 0) return undefined;

  const aliases: number[] = [];
  const jsonValues = nodesOfJson(document);
  yaml.visit(document, {
    Alias: (_, node) => void aliases.push(offsetOf(node)),
    Scalar(key, node, ancestors) {
      const isJson = key !== 'key' && [node, ...ancestors].some((each) => jsonValues.has(each));
      if (isJson && typeof node.value === 'number') node.value = bigIntegerOf(node.source ?? '') ?? node.value;
      if (isJson) return;
      // `ref: 1.10` and `ref: 0123456` mean what they say, not 1.1 and 123456.
      if (typeof node.value === 'number' || typeof node.value === 'boolean') node.value = node.source;
    },
  });
  try {
    if (aliases.length > MAX_ALIASES) throw new ReferenceError(`${aliases.length} aliases`);
    const data: unknown = document.toJS({ maxAliasCount: MAX_ALIASES + 1 });
    rememberYaml(document.contents, data, reader);
    return data;
  } catch (error) {
    if (error instanceof RangeError || !(error instanceof Error)) throw error;
    const remedy = `The limit is ${MAX_ALIASES} aliases, nested uses included. Quote a value that starts with "*", such as a glob.`;
    reader.report(aliases[0] ?? 0, `The YAML aliases cannot be expanded: ${error.message}.`, remedy);
    return undefined;
  }
}

/** What a request's "json" keys hold or refer to. There, 12 and "12" differ. */
function nodesOfJson(document: yaml.Document): Set<unknown> {
  const nodes = new Set<unknown>();
  const add = (node: unknown): void => {
    if (!yaml.isNode(node) || nodes.has(node) || nodes.size > 10_000) return;
    nodes.add(node);
    yaml.visit(node, { Alias: (_, alias) => add(alias.resolve(document)) });
  };
  if (!yaml.isMap(document.contents) || !document.has('requests')) return nodes;
  yaml.visit(document, { Pair: (_, { key, value }) => (String(key) === 'json' ? add(value) : undefined) });
  return nodes;
}

function offsetOf(node: unknown): number {
  return (yaml.isNode(node) ? node.range?.[0] : undefined) ?? 0;
}

function rememberYaml(node: unknown, value: unknown, reader: Reader): void {
  if (!yaml.isCollection(node) || typeof value !== 'object' || value === null) return;
  const children = node.items.map((item, index) =>
    yaml.isPair(item)
      ? { key: String(item.key), offset: offsetOf(item.key), node: item.value }
      : { key: index, offset: offsetOf(item), node: item },
  );
  reader.remember(value, offsetOf(node), children);
  for (const child of children) rememberYaml(child.node, Reflect.get(value, child.key), reader);
}

function readJson(reader: Reader): unknown {
  const errors: jsonc.ParseError[] = [];
  const tree = jsonc.parseTree(reader.text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return tree && jsonValue(tree, reader);
  const cause = jsonc
    .printParseErrorCode(error.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  const remedy = pasteRemedy(reader.text) ?? 'Check the commas, double quotes and backslashes here.';
  reader.report(error.offset, `Invalid JSON: ${cause}.`, remedy);
  return undefined;
}

function jsonValue(node: jsonc.Node, reader: Reader): unknown {
  if (node.type !== 'object' && node.type !== 'array') return node.value;
  const children = (node.children ?? []).map((child, index) => {
    const [name, content] = child.type === 'property' ? (child.children ?? []) : [];
    return { key: name ? String(name.value) : index, offset: child.offset, value: jsonValue(content ?? child, reader) };
  });
  const value =
    node.type === 'array'
      ? children.map((child) => child.value)
      : Object.fromEntries(children.map((child) => [child.key, child.value]));
  reader.remember(value, node.offset, children);
  return value;
}
