import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as jsonc from 'jsonc-parser';
import { badSpec } from '../../spec/parse/problems.js';
import { unlessMissing } from '../../system/errors.js';
import type { Protocol } from './protocols.js';

function settingsText({ file, header = {} }: Protocol, project: string): string {
  const bytes = unlessMissing(() => readFileSync(path.join(project, file)));
  return new TextDecoder().decode(bytes).trimStart() || `${JSON.stringify(header, null, 2)}\n`;
}

/** The line that runs the harness with `args`, however it finds the program. */
function lineWith(args: string, node: jsonc.Node | undefined): jsonc.Node | undefined {
  if (node?.type !== 'string') return node?.children?.map((child) => lineWith(args, child)).find(Boolean);
  const line = String(node.value).replace(/ --in-place$/, '');
  return line.endsWith(` ${args}`) && /(harness|main\.js'?)$/.test(line.slice(0, -args.length - 1)) ? node : undefined;
}

export function hasHook(protocol: Protocol, project: string, args: string): boolean {
  return lineWith(args, jsonc.parseTree(settingsText(protocol, project))) !== undefined;
}

/**
 * Adds the hook to the agent's settings in `project`, or renews the one with the same `args`. The rest of the file stays
 * as it is. Says whether anything changed.
 */
export function installHook(protocol: Protocol, project: string, args: string, command: string): boolean {
  const { event, entry } = protocol;
  const file = path.join(project, protocol.file);
  const text = settingsText(protocol, project);
  const errors: jsonc.ParseError[] = [];
  const root = jsonc.parseTree(text, errors, { allowTrailingComma: true });
  const [hooks, list] = [['hooks'], ['hooks', event]].map((keys) => root && jsonc.findNodeAtLocation(root, keys));
  const misplaced = [root, hooks, list].find((node) => node && node.type !== (node === list ? 'array' : 'object'));
  const offset = errors[0]?.offset ?? misplaced?.offset;
  if (offset !== undefined) {
    const message = errors[0] ? 'This is not valid JSON.' : `"hooks" must be an object, and "${event}" in it a list.`;
    const line = text.slice(0, offset).split('\n').length;
    throw badSpec([{ file, line, message, remedy: 'Correct it, then install the hook again. Nothing was changed.' }]);
  }
  const earlier = lineWith(args, list);
  if (earlier?.value === command) return false;

  const indentation = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indentation.includes('\t'), tabSize: indentation.length };
  mkdirSync(path.dirname(file), { recursive: true });
  const edits = earlier
    ? jsonc.modify(text, jsonc.getNodePath(earlier), command, {})
    : jsonc.modify(text, ['hooks', event, -1], entry(command), { formattingOptions });
  writeFileSync(file, jsonc.applyEdits(text, edits));
  return true;
}
