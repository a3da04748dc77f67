import { createRequire } from 'node:module';
import type * as Babel from '@babel/parser';
import type { Node, Program } from '@babel/types';
import { bestEffort } from './errors.js';

export interface Edit {
  start: number;
  end: number;
  text: string;
}

export function isScript(file: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(file);
}

export function isTypeScript(file: string): boolean {
  return /\.[cm]?tsx?$/.test(file);
}

/** Returns undefined for code that does not parse. */
export function parseCode(code: string, file: string, options: Babel.ParserOptions = {}): Program | undefined {
  // Loaded here, since most commands parse no code.
  const { parse } = createRequire(import.meta.url)('@babel/parser') as typeof Babel;
  const plugins: Babel.ParserPlugin[] = ['decorators-legacy', 'decoratorAutoAccessors', 'deprecatedImportAssert'];
  if (isTypeScript(file)) plugins.push('typescript');
  if (!/\.[cm]?ts$/.test(file)) plugins.push('jsx');
  return bestEffort(
    () => parse(code, { sourceType: 'unambiguous', plugins, attachComment: false, ...options }).program,
  );
}

/** The node and all beneath it, each with its parent. */
export function* nodesOf(node: Node, parent?: Node): Generator<[Node, Node | undefined]> {
  yield [node, parent];
  for (const child of Object.values(node).flat() as (Partial<Node> | null)[]) {
    if (typeof child?.type === 'string') yield* nodesOf(child as Node, node);
  }
}

export function applyEdits(text: string, edits: Edit[]): string {
  return edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}

export function insertion(at: number, text: string): Edit {
  return { start: at, end: at, text };
}
