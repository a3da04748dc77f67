import type { Expression, Function as FunctionNode, Node } from '@babel/types';
import { oneLine } from '../../../system/text.js';
import { isTypeScript, nodesOf, parseCode } from '../../../system/syntax.js';
import { switched, type Damage } from './damage.js';

const ROUTE = /^((GET|POST|PUT|PATCH|DELETE) )?\/([\w:*-][\w/:.*-]*)?$/;
const ROUTERS = /\.(get|post|put|patch|delete|all|route)$/;
const FUNCTIONS = /^(FunctionDeclaration|FunctionExpression|ArrowFunctionExpression|ObjectMethod|ClassMethod)$/;

interface Script {
  isTyped: boolean;
  source(node: Node): string;
}

/** The ways to break JavaScript or TypeScript. Nothing in a function for which `isUsed` fails is among them. */
export function damageInScript(
  file: string,
  text: string,
  isUsed: (name: string) => boolean,
  from = 0,
  to = text.length,
): Damage[] {
  const program = parseCode(text.slice(from, to), file, { startIndex: from });
  if (!program) return [];
  const script: Script = { isTyped: isTypeScript(file), source: (node) => text.slice(node.start!, node.end!) };
  const nodes = [...nodesOf(program)];
  const dead = nodes.flatMap(([node, parent]) => {
    const name = nameOf(node, parent);
    const isCalledByName = parent?.type !== 'ExportDefaultDeclaration' && !node.type.endsWith('Method');
    return name && isCalledByName && !isUsed(name) ? [node] : [];
  });
  return nodes
    .flatMap(([node, parent]) => [stubbed, handler, route, guard].flatMap((find) => find(node, parent, script) ?? []))
    .filter(({ start }) => !dead.some((node) => node.start! <= start && start < node.end!));
}

function nameOf(node: Node, parent: Node | undefined): string | undefined {
  if (!FUNCTIONS.test(node.type)) return undefined;
  if (node.type === 'ObjectMethod' || node.type === 'ClassMethod')
    return node.kind === 'method' && node.key.type === 'Identifier' ? node.key.name : undefined;
  if (node.type === 'FunctionDeclaration' && node.id) return node.id.name;
  if (parent?.type === 'VariableDeclarator' && parent.id.type === 'Identifier') return parent.id.name;
  return parent?.type === 'ExportDefaultDeclaration' ? 'The default export' : undefined;
}

function over({ start, end }: Node): Pick<Damage, 'start' | 'end'> {
  return { start: start!, end: end! };
}

function stubbed(node: Node, parent: Node | undefined, { isTyped, source }: Script): Damage | undefined {
  const name = nameOf(node, parent);
  if (!name) return undefined;
  const { body } = node as FunctionNode;
  if (body.type === 'BlockStatement' && body.body.length === 0) return undefined;
  const isComponent = /^[A-Z]/.test(name) && [...nodesOf(body)].some(([each]) => each.type === 'JSXElement');
  const nothing = `${isComponent ? 'null' : 'undefined'}${isTyped ? ' as never' : ''}`;
  const what = isComponent
    ? ({ kind: 'blank-page', effect: `${name} renders nothing` } as const)
    : ({ kind: 'drop-function', effect: `${name} does nothing` } as const);
  if (body.type !== 'BlockStatement')
    return { ...what, ...over(body), ...switched((isOn) => `(${isOn} ? (${nothing}) : (${source(body)}))`) };
  // A component's hooks must still be called, so it is blanked at its last statement.
  const start = (isComponent ? body.body.at(-1) : body.body[0])!.start!;
  return { ...what, start, end: start, ...switched((isOn) => `if (${isOn}) return ${nothing}; `) };
}

function handler(node: Node, _: Node | undefined, { source }: Script): Damage | undefined {
  const dropped = (event: string, listener: Node): Damage => ({
    kind: 'drop-handler',
    effect: `the ${event} handler does nothing`,
    ...over(listener),
    ...switched((isOn) => `${isOn} ? () => {} : ${source(listener)}`),
  });
  if (node.type === 'JSXAttribute' && node.value?.type === 'JSXExpressionContainer')
    return /^on[A-Z]/.test(source(node.name)) ? dropped(source(node.name), node.value.expression) : undefined;
  if (node.type === 'AssignmentExpression' && /\.on(click|submit|change|input|key\w+)$/.test(source(node.left)))
    return dropped(source(node.left).replace(/.*\./s, ''), node.right);
  if (node.type !== 'CallExpression' && node.type !== 'OptionalCallExpression') return undefined;
  const [event, listener] = node.arguments;
  return event && listener && source(node.callee).endsWith('addEventListener')
    ? dropped(source(event), listener)
    : undefined;
}

function route(node: Node, parent: Node | undefined, { source }: Script): Damage | undefined {
  if (node.type !== 'StringLiteral' || !ROUTE.test(node.value) || !parent) return undefined;
  const moved = (wrap: (choice: string) => string): Damage => ({
    kind: 'break-route',
    effect: `the route ${node.value} is not matched`,
    ...over(node),
    ...switched((isOn) => wrap(`${isOn} ? ${JSON.stringify(`${node.value}-gone`)} : ${source(node)}`)),
  });
  if (parent.type === 'JSXAttribute')
    return source(parent.name) === 'path' ? moved((choice) => `{${choice}}`) : undefined;
  if (parent.type === 'ObjectProperty' && parent.key === node && !parent.computed)
    return moved((choice) => `[${choice}]`);
  const isMatched =
    parent.type === 'SwitchCase' ||
    (parent.type === 'BinaryExpression' &&
      /^[!=]==?$/.test(parent.operator) &&
      /url|path|route/i.test(source(parent))) ||
    (parent.type === 'CallExpression' && parent.arguments[0] === node && ROUTERS.test(source(parent.callee))) ||
    (parent.type === 'ObjectProperty' && source(parent.key) === 'path');
  return isMatched ? moved((choice) => `(${choice})`) : undefined;
}

function guard(node: Node, _: Node | undefined, { isTyped, source }: Script): Damage | undefined {
  if (node.type !== 'IfStatement' || node.alternate) return undefined;
  const last = node.consequent.type === 'BlockStatement' ? node.consequent.body.at(-1) : node.consequent;
  if (last?.type !== 'ThrowStatement' && last?.type !== 'ReturnStatement') return undefined;
  const alternatives = (test: Expression): Expression[] =>
    test.type === 'LogicalExpression' && test.operator === '||'
      ? [test.left, test.right].flatMap(alternatives)
      : [test];
  // A condition that narrows a type cannot go without a type error.
  const narrows = (test: Expression): boolean =>
    test.type !== 'BinaryExpression' || /\b(typeof|instanceof|in|null|undefined)\b/.test(source(test));
  const test = alternatives(node.test).findLast((each) => !isTyped || !narrows(each));
  if (!test) return undefined;
  const effect = `the case \`${oneLine(source(test), 60)}\` is not handled`;
  return { kind: 'drop-guard', effect, ...over(test), ...switched((isOn) => `(${isOn} ? false : ${source(test)})`) };
}
