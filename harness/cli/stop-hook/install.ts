import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as jsonc from 'jsonc-parser';
import { badSpec } from '../../spec/parse/problems.js';
import { unlessMissing } from '../../system/errors.js';
import type { Protocol } from './protocols.js';

/** Adds the hook to the agent's settings in `project`, and leaves the rest of the file as it is. Says whether it was new. */
export function installHook(
  { file: name, event, header = {}, entry }: Protocol,
  project: string,
  command: string,
): boolean {
  const file = path.join(project, name);
  const text =
    new TextDecoder().decode(unlessMissing(() => readFileSync(file))).trimStart() ||
    `${JSON.stringify(header, null, 2)}\n`;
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
  if (list && JSON.stringify(jsonc.getNodeValue(list)).includes(JSON.stringify(command))) return false;

  const indentation = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indentation.includes('\t'), tabSize: indentation.length };
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(
    file,
    jsonc.applyEdits(text, jsonc.modify(text, ['hooks', event, -1], entry(command), { formattingOptions })),
  );
  return true;
}
