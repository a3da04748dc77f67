import type { Node, ObjectExpression, Program } from '@babel/types';
import { PACKAGE_NAME } from '../own-package.js';
import { applyEdits, insertion, nodesOf, parseCode, type Edit } from '../../system/syntax.js';

export const IMPORT_LINE = `import { harness } from '${PACKAGE_NAME}';`;

/** The config's text with the plugin added. Returns undefined if its `plugins` are computed. */
export function withPlugin(code: string, file: string): string | undefined {
  const program = parseCode(code, file);
  const exported = program?.body.find((node) => node.type === 'ExportDefaultDeclaration');
  if (!program || !exported) return undefined;
  if ([...nodesOf(program)].some(([node]) => node.type === 'Identifier' && node.name === 'harness')) return undefined;
  const config = configObject(exported.declaration, program);
  const entry = config && pluginEntry(config, code);
  if (!entry) return undefined;

  const newline = code.includes('\r\n') ? '\r\n' : '\n';
  const last = program.body.findLast((node) => node.type === 'ImportDeclaration');
  const model = last ? code.slice(last.start!, last.end!) : IMPORT_LINE;
  const quoted = model.includes('"') ? IMPORT_LINE.replaceAll("'", '"') : IMPORT_LINE;
  const line = model.endsWith(';') ? quoted : quoted.slice(0, -1);
  const start = last?.start ?? program.body[0]!.start!;
  const edited = applyEdits(code, [entry, insertion(start, line + newline)]);
  return parseCode(edited, file) && edited;
}

function configObject(node: Node | null | undefined, program: Program): ObjectExpression | undefined {
  switch (node?.type) {
    case 'ObjectExpression':
      return node;
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
      return configObject(node.expression, program);
    case 'CallExpression': {
      // `mergeConfig` joins the lists of its two configs.
      const isKnown = node.callee.type === 'Identifier' && /^(define|merge)Config$/.test(node.callee.name);
      return isKnown ? configObject(node.arguments[node.arguments.length > 1 ? 1 : 0], program) : undefined;
    }
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
      return configObject(node.body, program);
    case 'BlockStatement': {
      const [only, another] = [...nodesOf(node)]
        .map(([each]) => each)
        .filter((each) => each.type === 'ReturnStatement');
      return another || only?.argument?.type !== 'ObjectExpression' ? undefined : only.argument;
    }
    case 'Identifier': {
      const uses = [...nodesOf(program)].filter(([each]) => each.type === 'Identifier' && each.name === node.name);
      const declaration = uses.map(([, parent]) => parent).find((parent) => parent?.type === 'VariableDeclarator');
      // A third mention may change it.
      return uses.length === 2 ? configObject(declaration?.init, program) : undefined;
    }
    default:
      return undefined;
  }
}

function pluginEntry({ properties, start }: ObjectExpression, code: string): Edit | undefined {
  // A spread may hold `plugins` too, and the last one wins.
  const last = properties.findLast(
    (each) => each.type === 'SpreadElement' || /^['"]?plugins['"]?$/.test(code.slice(each.key.start!, each.key.end!)),
  );
  if (!last) return firstIn(start!, 'plugins: [harness()]', properties.length, code);
  if (last.type !== 'ObjectProperty' || last.value.type !== 'ArrayExpression') return undefined;
  return firstIn(last.value.start!, 'harness()', last.value.elements.length, code);
}

/** Puts an entry first in the list or object that opens at `bracket`, spaced like the next. */
function firstIn(bracket: number, entry: string, others: number, code: string): Edit {
  const gap = /^\s*/.exec(code.slice(bracket + 1))![0];
  return insertion(bracket + 1, others === 0 ? entry : `${gap}${entry},${gap ? '' : ' '}`);
}
