import { readFileSync } from 'node:fs';
import type { Node } from '@babel/types';
import { isScript, nodesOf, parseCode } from '../../../system/syntax.js';

/** A place where a file names a module. A `url` is only a path, which no resolver is asked about. */
export interface ModuleReference {
  kind: 'static' | 'dynamic' | 'require' | 'url';
  /** Absent if it is computed. */
  specifier: string | undefined;
  code: string;
  line: number;
  /** The exports that it imports by name. */
  names: string[];
}

const CALLS: [RegExp, ModuleReference['kind']][] = [
  [/^(import|(vi|vitest)\.(mock|doMock|unmock|doUnmock|importActual|importMock))$/, 'dynamic'],
  [/^(_*require(\.resolve)?|(\w+\.)?createRequire\(.*\))$/, 'require'],
  [/^(URL|import\.meta\.(resolve|glob))$/, 'url'],
];

/** A file that is no script, or does not parse, has none. Its runner reports a syntax error. */
export function moduleReferences(file: string): ModuleReference[] {
  if (!isScript(file)) return [];
  const text = readFileSync(file, 'utf8');
  const codeOf = (node: Node): string => text.slice(node.start ?? 0, node.end ?? 0);
  const program = parseCode(text, file, { errorRecovery: true });
  const nodes = program ? [...nodesOf(program)].map(([node]) => node) : [];
  // `const load = createRequire(…)` is `require` under another name.
  const requires = [...text.matchAll(/(\w+)\s*=\s*(?:\w+\.)?createRequire\(/g)].map(([, name]) => name);

  return nodes.flatMap((node): ModuleReference[] => {
    const found = (kind: ModuleReference['kind'], source: Node, names: string[] = []): ModuleReference[] => [
      { kind, specifier: literalOf(source), code: codeOf(source), line: source.loc?.start.line ?? 1, names },
    ];
    if (('importKind' in node && node.importKind === 'type') || ('exportKind' in node && node.exportKind === 'type'))
      return [];
    if (node.type === 'TSExternalModuleReference') return found('require', node.expression);
    if (node.type === 'ExportAllDeclaration') return found('static', node.source);
    if ((node.type === 'ImportDeclaration' || node.type === 'ExportNamedDeclaration') && node.source) {
      const names = node.specifiers.flatMap((each) =>
        each.type === 'ImportSpecifier' ? [each.imported] : each.type === 'ExportSpecifier' ? [each.local] : [],
      );
      return found('static', node.source, names.map(codeOf));
    }
    if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return [];
    const callee = codeOf(node.callee);
    const [first, second] = node.arguments;
    const kind = requires.includes(callee) ? 'require' : CALLS.find(([pattern]) => pattern.test(callee))?.[1];
    // In `vi.mock(import('…'))` the inner call is the reference.
    if (!kind || !first || codeOf(first).startsWith('import(')) return [];
    if (callee === 'URL' && !(second && codeOf(second) === 'import.meta.url' && literalOf(first))) return [];
    return found(kind, first);
  });
}

function literalOf(node: Node): string | undefined {
  if (node.type === 'StringLiteral') return node.value;
  return node.type === 'TemplateLiteral' && node.expressions.length === 0 ? node.quasis[0]?.value.raw : undefined;
}
